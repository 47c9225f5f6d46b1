#pragma once

// The parts of LibTorch that the project uses. This is the precompiled header.

#include <ATen/ATen.h>
#include <ATen/Parallel.h>
#include <ATen/autocast_mode.h>
#include <torch/csrc/autograd/autograd.h>
#include <torch/csrc/autograd/custom_function.h>

namespace tacodca {
using at::Tensor;
}  // namespace tacodca
