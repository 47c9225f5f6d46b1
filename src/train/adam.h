#pragma once

#include "model/parameters.h"

namespace tacodca::train {

/// Adam with decoupled weight decay, whose moments are known by their weights' names.
class Adam {
 public:
  explicit Adam(const std::vector<model::NamedTensor>& weights);

  /// `update` counts from 1 and leaves out skipped steps. Every weight has a gradient.
  void step(std::int64_t update, double learning_rate, double weight_decay) const;
  std::vector<model::NamedTensor> moments() const;

 private:
  std::vector<model::NamedTensor> weights_;
  std::vector<Tensor> means_;
  std::vector<Tensor> squares_;
};

}  // namespace tacodca::train
