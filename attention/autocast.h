#pragma once

// Serves models that run under LibTorch's autocast, and have no ExecutionContext of their own.

#include "attention/dca/dca.h"

namespace tacodca::attention {

/// A context with the precision that autocast asks for on this thread.
ops::ExecutionContext autocast_context(at::Device device, ops::Kernels kernels);

}  // namespace tacodca::attention
