#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <vector>

namespace tacodca::ops {

/// Shares indices between threads. Each takes its own range from the front, so the same weights stay in its
/// core's cache from step to step, and then the others' from the back, so a slow or shared core does less.
class WorkStealing {
 public:
  WorkStealing(std::int64_t count, std::int64_t threads) : ranges_(threads) {
    for (std::int64_t thread = 0; thread < threads; ++thread) {
      Range& range = ranges_[thread];
      range.front = count * thread / threads;
      range.back.store(count * (thread + 1) / threads, kRelaxed);
      range.untaken.store(range.back - range.front, kRelaxed);
    }
  }

  /// A function that gives this thread its next index, or nullopt once all are taken.
  auto taker(std::int64_t thread) {
    return [this, thread, emptied = std::int64_t{0}]() mutable -> std::optional<std::int64_t> {
      for (; emptied < std::ssize(ranges_); ++emptied) {
        Range& range = ranges_[(thread + emptied) % std::ssize(ranges_)];
        if (range.untaken.load(kRelaxed) > 0 && range.untaken.fetch_sub(1, kRelaxed) > 0)
          return emptied == 0 ? range.front++ : range.back.fetch_sub(1, kRelaxed) - 1;
      }
      return std::nullopt;
    };
  }

 private:
  static constexpr std::memory_order kRelaxed = std::memory_order_relaxed;

  /// One thread's indices. Each range has its own cache line, so that threads do not contend for one.
  struct alignas(64) Range {
    std::int64_t front = 0;
    std::atomic<std::int64_t> back, untaken;
  };

  std::vector<Range> ranges_;
};

}  // namespace tacodca::ops
