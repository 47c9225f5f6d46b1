#pragma once

#include "ops/parameters.h"

namespace tacodca::train {

/// Adam with decoupled weight decay, whose moments are known by their weights' names.
class Adam {
 public:
  explicit Adam(const std::vector<model::NamedTensor>& weights);

  /// `update` counts from 1 and leaves out skipped steps. Both it and `skipped` are scalars beside the
  /// weights, so the host need not know them. A weight without a gradient is left alone.
  void step(const Tensor& update, const Tensor& skipped, double learning_rate, double weight_decay) const;
  std::vector<model::NamedTensor> moments() const;

 private:
  std::vector<model::NamedTensor> weights_;
  std::vector<Tensor> means_;
  std::vector<Tensor> squares_;
};

}  // namespace tacodca::train
