#pragma once

// Matrix products in the autocast type, between FP32 tensors.

#include "attention/kernels/arguments.h"
#include "attention/torch.h"

namespace tacodca::attention {

/// Keeps LibTorch from casting anything while it lives.
class NoAutocast {
  c10::impl::ExcludeDispatchKeyGuard guard_{c10::autocast_dispatch_keyset};
};

/// How products are computed. A 16-bit type that the CPU cannot multiply quickly is emulated as tensor cores
/// do it: operands and results are rounded and the sums are FP32, so overflow and underflow are real.
class ProductFormat {
 public:
  /// FP32.
  ProductFormat() = default;
  /// What LibTorch's autocast state asks for on this thread.
  static ProductFormat current();
  explicit ProductFormat(kernels::Rounding rounding) : rounding_(rounding) {}

  kernels::Rounding rounding() const { return rounding_; }
  /// The tensor's values in the 16-bit type, stored as FP32.
  Tensor rounded(const Tensor& values) const;
  /// A tensor that at::mm multiplies in this format.
  Tensor operand(const Tensor& values) const;
  /// The same for values that are rounded already.
  Tensor exact_operand(const Tensor& values) const { return native() ? operand(values) : values; }
  /// The FP32 result of a product of operands; may reuse `product`.
  Tensor result(const Tensor& product) const;

 private:
  bool native() const;

  kernels::Rounding rounding_ = kernels::Rounding::kNone;
};

/// input [rows, in] times weight [out, in], plus an optional bias, in the autocast type forward and backward.
/// Gradients come back as FP32, so a weight used at many steps accumulates in FP32.
Tensor autocast_linear(const Tensor& input, const Tensor& weight, const Tensor& bias = {});

}  // namespace tacodca::attention
