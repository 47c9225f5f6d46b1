#pragma once

#include <limits>

#include "amp/supervisor.h"
#include "train/trainable.h"

namespace tacodca::train {

/// What a run has been through.
struct Progress {
  std::int64_t step = 0;     ///< Steps done.
  std::int64_t updates = 0;  ///< Those that were not skipped.
  int rollbacks = 0;         ///< Each halves the learning rate and changes the data order.
  double best_cost = std::numeric_limits<double>::max();
};

/// A model in training. The stage, the learning rate, the data order and the dropout follow from it.
struct State {
  State(Trainable& trained, const ops::ExecutionContext& how, amp::Supervisor limits);

  /// Those of all the groups.
  std::vector<ops::NamedTensor> weights() const;

  Trainable& model;
  std::vector<ParameterGroup> groups;
  amp::Supervisor supervisor;
  Progress progress;

  // These two suit this machine, and are not stored.
  ops::ExecutionContext context;
  std::map<int, int> micro_batches;  ///< By stage, where memory needs more than the batch asks for.
};

/// With copies of the tensors on the host, so that training can go on while it is written.
ops::StateDict to_checkpoint(const State& state);
/// Throws io::InputError for a file that is not a checkpoint of this model.
void restore(State& state, const ops::StateDict& checkpoint);
/// Steps done, of a checkpoint or of a run's best model.
std::int64_t step_of(const ops::StateDict& saved);

}  // namespace tacodca::train
