#pragma once

// Matmuls in the context's precision. Their tensors are FP32, or already in the 16-bit type.

#include "ops/execution_context.h"

namespace tacodca::ops {

/// left [rows, depth] * right [depth, columns] + an optional FP32 bias, without autograd. Any strides will
/// do. Only the CPU's fused path gives `result_type`; the others give FP32.
Tensor matmul(const Tensor& left, const Tensor& right, const ExecutionContext& context,
              const Tensor& bias = {}, at::ScalarType result_type = at::kFloat);

/// input [rows, in] times weight [out, in], plus an optional bias, under autograd.
/// The weight's gradient comes back as FP32, so one used at many steps accumulates in FP32.
Tensor linear(const Tensor& input, const Tensor& weight, const ExecutionContext& context,
              const Tensor& bias = {}, at::ScalarType result_type = at::kFloat);

}  // namespace tacodca::ops
