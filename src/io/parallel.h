#pragma once

#include <cstddef>
#include <functional>

namespace tacodca::io {

/// The cores that this process may run on.
int available_cores();

/// Calls body(0) ... body(count - 1) on up to `threads` threads (0: one per core), the caller's among them.
/// After an exception no new index is started, and the one from the lowest index is rethrown,
/// which is the one that a plain loop would have met.
void parallel_for(std::size_t count, int threads, const std::function<void(std::size_t)>& body);

}  // namespace tacodca::io
