#pragma once

// Matrix products in the autocast type, between FP32 tensors.

#include "ops/matmul_precision.h"

namespace tacodca::attention {

enum class Path {
  kFused,      ///< One autograd node for a sequence, on packed weights and hand-written kernels.
  kReference,  ///< Plain operations under autograd.
};

/// left [rows, depth] * right [depth, columns] + an optional FP32 bias, without autograd. Any strides will
/// do.
Tensor multiply(const Tensor& left, const Tensor& right, ProductFormat format, Path path = Path::kFused,
                const Tensor& bias = {});

/// input [rows, in] times weight [out, in], plus an optional bias, in the autocast type forward and backward.
/// Gradients come back as FP32, so a weight used at many steps accumulates in FP32.
Tensor autocast_linear(const Tensor& input, const Tensor& weight, Path path, const Tensor& bias = {});

/// For an autograd function to keep until its backward pass, which autocast does not reach.
struct ProductChoice {
  ProductFormat format;
  Path path;

  Tensor operator()(const Tensor& left, const Tensor& right, const Tensor& bias = {}) const {
    return multiply(left, right, format, path, bias);
  }
  void save(torch::autograd::AutogradContext* context) const;
  static ProductChoice saved(torch::autograd::AutogradContext* context);
};

}  // namespace tacodca::attention
