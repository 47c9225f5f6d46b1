#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <optional>

namespace tacodca::io {

/// The cores that this process may run on, within its container's CPU quota.
int available_cores();

/// The least CPU quota, in whole cores rounded up, of a process's control groups and those above them.
/// `membership` is as /proc/self/cgroup, and `root` is where the groups are mounted.
std::optional<int> quota_cores(const std::filesystem::path& membership, const std::filesystem::path& root);

/// Calls body(0) ... body(count - 1) on up to `threads` threads (0: one per core), the caller's among them.
/// After an exception no new index is started, and the one from the lowest index is rethrown,
/// which is the one that a plain loop would have met.
void parallel_for(std::size_t count, int threads, const std::function<void(std::size_t)>& body);

}  // namespace tacodca::io
