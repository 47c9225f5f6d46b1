#pragma once

#include <cstddef>
#include <map>
#include <mutex>

namespace tacodca::ops {

/// Memory for large tensors: one range of huge pages that grows, and is reused from its low end.
/// malloc either maps each afresh, so that every page faults at every step, or mixes them with small objects
/// that keep freed space from joining, which costs a third more memory.
class Arena {
 public:
  Arena();
  ~Arena();
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;

  /// Allocates a block; null when the system will give no more memory.
  void* take(std::size_t bytes);
  bool holds(const void* block) const;
  void give_back(void* block);
  /// Returns the free end to the system.
  void trim();
  std::size_t bytes_held() const { return end_; }

 private:
  using Ranges = std::map<std::size_t, std::size_t>;  // The size of each range, by its offset.

  void add_free(std::size_t offset, std::size_t size);

  std::mutex mutex_;
  std::byte* base_;
  std::size_t end_ = 0;
  Ranges free_;
  Ranges taken_;
};

}  // namespace tacodca::ops
