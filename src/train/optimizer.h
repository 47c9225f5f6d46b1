#pragma once

#include "ops/state_dict.h"

namespace tacodca::train {

/// Updates some weights from their gradients. Its state is stored under the weights' names.
class Optimizer {
 public:
  virtual ~Optimizer() = default;

  virtual const std::vector<ops::NamedTensor>& weights() const = 0;
  /// Changes nothing if `skipped`, a boolean scalar beside the weights that the host should not wait for.
  /// A weight without a gradient is left alone. `number` counts the run's steps from 1, skipped or not.
  virtual void step(const Tensor& skipped, double learning_rate, std::int64_t number) = 0;

  /// Adds the optimiser's state to a checkpoint. The tensors are shared, not copied.
  virtual void save(ops::StateDict& checkpoint) const = 0;
  /// `updates` is how many steps of the run were not skipped.
  virtual void load(const ops::StateDict& checkpoint, std::int64_t updates) = 0;
};

}  // namespace tacodca::train
