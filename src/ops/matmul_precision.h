#pragma once

#include "backend/dispatch.h"
#include "ops/torch_private.h"

namespace tacodca::ops {

/// For synthesis on the CPU: each column of the right-hand side is scaled to integers of this size, and each
/// row of the left to 16 bits. With 16 bits on both sides the error is about 70 dB under the result.
enum class Integers { kNone, kInt8, kInt16 };

/// How matmuls between FP32 tensors are computed. In 16 bits they are as tensor cores do them: operands and
/// results are rounded and the sums are FP32, so overflow and underflow are real on any CPU.
struct MatmulPrecision {
  kernels::Rounding rounding = kernels::Rounding::kNone;
  Integers integers = Integers::kNone;

  /// Whether the right-hand side is stored in 16 bits.
  bool bf16_weights() const {
    return rounding == kernels::Rounding::kBFloat16 && integers == Integers::kNone;
  }
  /// Whether both operands are stored, and multiplied, in 16 bits.
  bool native_bf16(const kernels::CpuKernels& cpu = kernels::cpu_kernels()) const {
    return bf16_weights() && kernels::has_bf16_instructions(cpu);
  }

  at::ScalarType type() const {
    if (rounding == kernels::Rounding::kNone) return at::kFloat;
    return rounding == kernels::Rounding::kFloat16 ? at::kHalf : at::kBFloat16;
  }

  /// The values in the 16-bit type, stored as FP32 again.
  Tensor rounded(const Tensor& values) const {
    return rounding == kernels::Rounding::kNone ? values : values.to(type()).to(at::kFloat);
  }
};

}  // namespace tacodca::ops
