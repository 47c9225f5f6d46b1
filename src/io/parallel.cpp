#include "io/parallel.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <climits>
#include <cmath>
#include <exception>
#include <fstream>
#include <mutex>
#include <thread>
#include <vector>

namespace tacodca::io {

std::optional<int> quota_cores(const std::filesystem::path& membership, const std::filesystem::path& root) {
  std::optional<int> least;
  const auto limit = [&](const std::filesystem::path& quota_file, const std::filesystem::path& period_file) {
    double quota = 0;  // "max" and -1 mean none.
    double period = 0;
    std::ifstream(quota_file) >> quota >> period;
    if (period == 0) std::ifstream(period_file) >> period;
    if (quota > 0 && period > 0)
      least = std::min(least.value_or(INT_MAX), static_cast<int>(std::ceil(quota / period)));
  };
  std::ifstream groups(membership);
  for (std::string line; std::getline(groups, line);) {
    for (std::filesystem::path group = line.substr(line.rfind(':') + 1);; group = group.parent_path()) {
      limit(root / group.relative_path() / "cpu.max", {});
      const std::filesystem::path version1 = root / "cpu" / group.relative_path();
      limit(version1 / "cpu.cfs_quota_us", version1 / "cpu.cfs_period_us");
      if (!group.has_relative_path()) break;
    }
  }
  return least;
}

int available_cores() {
  auto cores = static_cast<int>(std::max(1U, std::thread::hardware_concurrency()));
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) cores = CPU_COUNT(&allowed);
#endif
  return std::min(cores, quota_cores("/proc/self/cgroup", "/sys/fs/cgroup").value_or(cores));
}

void parallel_for(std::size_t count, int threads, const std::function<void(std::size_t)>& body) {
  std::atomic<std::size_t> next = 0;
  std::mutex failure_mutex;
  std::exception_ptr failure;
  std::size_t failed_index = count;

  const auto work = [&] {
    for (std::size_t index = next++; index < count; index = next++) {
      try {
        body(index);
      } catch (...) {
        next = count;
        const std::lock_guard lock(failure_mutex);
        if (index < failed_index) {
          failed_index = index;
          failure = std::current_exception();
        }
      }
    }
  };

  const std::size_t workers = std::min<std::size_t>(count, threads > 0 ? threads : available_cores());
  {
    std::vector<std::jthread> helpers;
    for (std::size_t worker = 1; worker < workers; ++worker) helpers.emplace_back(work);
    work();
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace tacodca::io
