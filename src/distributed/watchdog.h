#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <optional>
#include <thread>

namespace tacodca::distributed {

/// Ends the process when a call takes too long. MPI has no timeouts, and a launcher notices only a rank
/// that has died, not one that hangs or never started.
class Watchdog {
 public:
  explicit Watchdog(double seconds)
      : limit_(seconds), thread_([this](const std::stop_token& stop) { watch(stop); }) {}

  template <class Call>
  void guard(const Call& call) {
    set_start(Clock::now());
    call();
    set_start(std::nullopt);
  }

 private:
  using Clock = std::chrono::steady_clock;

  void set_start(std::optional<Clock::time_point> start) {
    const std::lock_guard lock(mutex_);
    start_ = start;
  }

  void watch(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    std::condition_variable_any sleep;
    while (
        !sleep.wait_for(lock, stop, std::chrono::milliseconds(250), [&] { return stop.stop_requested(); })) {
      if (!start_ || Clock::now() - *start_ < limit_) continue;
      std::fprintf(
          stderr,
          "error: another rank is dead, stuck or missing: no answer in %g s (train.rank_timeout_seconds); "
          "go on with --resume, on any number of ranks\n",
          limit_.count());
      std::_Exit(1);
    }
  }

  std::chrono::duration<double> limit_;
  std::mutex mutex_;
  std::optional<Clock::time_point> start_;
  std::jthread thread_;
};

}  // namespace tacodca::distributed
