#pragma once

#include <limits>

#include "tacodca/amp.h"
#include "train/trainable.h"

namespace tacodca::train {

/// What a run has been through.
struct Progress {
  std::int64_t step = 0;     ///< Steps done.
  std::int64_t updates = 0;  ///< Steps that were not skipped.
  int rollbacks = 0;         ///< Each halves the learning rate and changes the data order.
  double best_cost = std::numeric_limits<double>::max();
};

/// A model in training. The stage, the learning rate, the data order and the dropout follow from it.
struct State {
  State(Trainable& trained, const ops::ExecutionContext& how, amp::Supervisor limits);

  /// The weights of all the parameter groups.
  std::vector<ops::NamedTensor> weights() const;

  Trainable& model;
  std::vector<ParameterGroup> groups;
  amp::Supervisor supervisor;
  Progress progress;

  // The next two depend on the machine, so checkpoints leave them out.
  ops::ExecutionContext context;
  /// The micro-batches of each stage whose batches would not otherwise fit in memory.
  std::map<int, int> micro_batches;
};

/// The checkpoint's tensors are copies on the host, so that training can go on while it is written.
ops::StateDict to_checkpoint(const State& state);
/// Throws io::InputError for a file that is not a checkpoint of this model.
void restore(State& state, const ops::StateDict& checkpoint);
/// The number of steps after which a checkpoint, or a run's best model, was saved.
std::int64_t step_of(const ops::StateDict& saved);

}  // namespace tacodca::train
