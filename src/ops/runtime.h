#pragma once

#include <string>

namespace tacodca::ops {

/// Sets up the process for LibTorch work on `threads` threads. Call it once, first.
void configure_runtime(int threads);

/// Returns the memory of freed tensors to the system. Call it after memory has run out, or before other parts
/// of the program need much.
void release_spare_memory();

/// Turns "cpu", "cuda", "cuda:N", or "auto" for CUDA if it is there, into "cpu" or "cuda:N". Ranks on one
/// machine take a GPU each, by `local_rank`. Throws std::invalid_argument for a device that is not there.
std::string choose_device(const std::string& name, int local_rank = 0);

/// A device's name for people: "cpu", or for example "cuda:0 (NVIDIA H100, sm_90)".
std::string describe_device(const std::string& name);

/// The LibTorch version, the GPUs seen and the instruction set in use.
std::string describe_runtime();

}  // namespace tacodca::ops
