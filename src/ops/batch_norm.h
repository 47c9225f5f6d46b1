#pragma once

#include <functional>

#include "ops/dropout.h"
#include "ops/parameters.h"
#include "ops/ragged.h"

namespace tacodca::ops {

using kernels::Activation;

/// Values that the next layer need not keep for its backward pass, since they are `recompute(source)`.
struct Recomputable {
  Tensor values;
  Tensor source;  ///< Undefined if the values cannot be recomputed, and must be kept.
  std::function<Tensor(const Tensor&)> recompute;
};

/// Batch norm, an activation and dropout. The CPU's fused path makes one pass, and keeps only its input for
/// backward.
class BatchNorm {
 public:
  BatchNorm(Parameters& parameters, const std::string& name, int width, Activation activation,
            double dropout);

  /// values: [ragged.rows(), width]
  Tensor operator()(const Tensor& values, const Ragged& ragged, const Pass& pass) const {
    return recomputable(values, ragged, pass).values;
  }
  Recomputable recomputable(const Tensor& values, const Ragged& ragged, const Pass& pass) const;

 private:
  Activation activation_;
  Dropout dropout_;
  Tensor scale_;
  Tensor shift_;
  Tensor mean_;
  Tensor variance_;
};

}  // namespace tacodca::ops
