#pragma once

#include <string>

namespace tacodca::model {

/// Sets up the process for LibTorch work on `threads` threads. Call it once, first.
void configure_runtime(int threads);

/// The LibTorch version and the instruction set in use.
std::string describe_runtime();

}  // namespace tacodca::model
