#pragma once

#include <string>

#include "ops/device.h"

namespace tacodca::model {

/// Where new models are put.
at::Device default_device();
void set_default_device(at::Device device);

/// "cpu", or such as "cuda:0 (NVIDIA H100, sm_90)".
std::string describe_device(at::Device device);

}  // namespace tacodca::model
