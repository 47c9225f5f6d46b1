#pragma once

#include <string>

namespace tacodca::model {

/// Sets up the process for LibTorch work on `threads` threads. Call it once, first.
void configure_runtime(int threads);

/// After memory has run out, or tensors would keep what the rest of the program needs.
void release_spare_memory();

/// Where models are made and loaded from now on: "cpu" (the default), "cuda", "cuda:N", or "auto" for CUDA if
/// it is there. Ranks on one machine take a GPU each, by `local_rank`. Throws std::invalid_argument for one
/// not there.
void choose_device(const std::string& name, int local_rank = 0);

/// The one chosen.
std::string describe_device();

/// The LibTorch version, the GPUs seen and the instruction set in use.
std::string describe_runtime();

}  // namespace tacodca::model
