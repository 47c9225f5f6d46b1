#pragma once

// A CUDA block on one CPU thread, to check kernels without a GPU. Each of its threads is a fiber that runs
// until it must wait. Warps and lanes take their turns in a random order, over shared memory full of NaN, so
// a missing barrier or an unwritten value changes the result. A barrier that some thread never reaches is an
// error.

#include <ucontext.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <functional>
#include <memory>
#include <numeric>
#include <random>
#include <stdexcept>
#include <vector>

#include "backend/arguments.h"

namespace tacodca::testing {

template <int kThreadCount, int kWarpSize>
class EmulatedBlock {
 public:
  static constexpr int kThreads = kThreadCount;
  static constexpr int kWarp = kWarpSize;

  explicit EmulatedBlock(unsigned seed = 1) : random_(seed), fibers_(kThreads) {}

  /// Runs `body` on every thread.
  void run(int shared_floats, const std::function<void()>& body) {
    shared_ = std::vector<float>(shared_floats, NAN);
    body_ = &body;
    for (Fiber& fiber : fibers_) {
      getcontext(&fiber.context);
      fiber.context.uc_stack = {.ss_sp = fiber.stack.get(), .ss_size = kStackBytes};
      fiber.context.uc_link = &scheduler_;
      makecontext(&fiber.context, enter, 0);
    }
    running = this;
    for (Wait reached = Wait::kBarrier; reached != Wait::kEnd;) {
      for (const int warp : shuffled(kThreads / kWarp)) run_warp(warp);
      reached = agreed(0, kThreads);
    }
  }

  int thread() const { return current_; }
  void barrier() const { pause(Wait::kBarrier); }
  float exchange(float value, int mask) const {
    fibers_[current_].offered = value;
    pause(Wait::kExchange);
    return fibers_[current_ ^ mask].given;
  }
  float* shared() const { return shared_.data(); }
  int shared_floats() const { return static_cast<int>(shared_.size()); }

  static std::uint16_t to_half(float value, kernels::Rounding format) {
    if (format == kernels::Rounding::kFloat16)
      return std::bit_cast<std::uint16_t>(static_cast<_Float16>(value));
    const auto bits = std::bit_cast<std::uint32_t>(value);
    return std::isnan(value) ? 0x7FFF : (bits + 0x7FFFU + (bits >> 16 & 1U)) >> 16;
  }
  static float from_half(std::uint16_t bits, kernels::Rounding format) {
    if (format == kernels::Rounding::kFloat16) return static_cast<float>(std::bit_cast<_Float16>(bits));
    return std::bit_cast<float>(std::uint32_t{bits} << 16);
  }

 private:
  static constexpr std::size_t kStackBytes = 64 << 10;
  enum class Wait { kBarrier, kExchange, kEnd };
  struct Fiber {
    std::unique_ptr<std::array<char, kStackBytes>> stack = std::make_unique<std::array<char, kStackBytes>>();
    ucontext_t context{};
    Wait wait{};
    float offered = 0;
    float given = 0;
  };
  static inline EmulatedBlock* running = nullptr;

  static void enter() {
    (*running->body_)();
    running->fibers_[running->current_].wait = Wait::kEnd;
  }

  void pause(Wait wait) const {
    fibers_[current_].wait = wait;
    swapcontext(&fibers_[current_].context, &scheduler_);
  }

  /// As far as it can go without the others.
  void run_warp(int warp) {
    do {
      for (int lane = 0; lane < kWarp; ++lane)
        fibers_[warp * kWarp + lane].given = fibers_[warp * kWarp + lane].offered;
      for (const int lane : shuffled(kWarp)) {
        current_ = warp * kWarp + lane;
        swapcontext(&scheduler_, &fibers_[current_].context);
      }
    } while (agreed(warp * kWarp, kWarp) == Wait::kExchange);
  }

  Wait agreed(int first, int count) const {
    for (int other = first; other < first + count; ++other) {
      if (fibers_[other].wait != fibers_[first].wait)
        throw std::logic_error("threads wait for different things");
    }
    return fibers_[first].wait;
  }

  std::vector<int> shuffled(int count) {
    std::vector<int> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::shuffle(order, random_);
    return order;
  }

  std::mt19937 random_;
  mutable std::vector<Fiber> fibers_;
  mutable std::vector<float> shared_;
  mutable ucontext_t scheduler_{};
  const std::function<void()>* body_ = nullptr;
  int current_ = 0;
};

}  // namespace tacodca::testing
