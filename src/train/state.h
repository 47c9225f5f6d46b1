#pragma once

#include "amp/supervisor.h"
#include "data/dataset.h"
#include "model/voice.h"
#include "train/adam.h"

namespace tacodca::train {

/// What a run has been through, beside the voice's own step.
struct Progress {
  std::int64_t updates = 0;  ///< Steps that were not skipped.
  int rollbacks = 0;         ///< Each halves the learning rate and changes the data order.
  bool has_aligned = false;
  double best_cost = std::numeric_limits<double>::max();
};

/// All that a checkpoint holds. The stage, the learning rate, the data order and the noise follow from it.
struct State {
  model::Voice voice;
  Adam adam;
  amp::Supervisor supervisor;
  Progress progress;

  explicit State(model::Voice initial);
  /// Goes on under another recipe, which must describe the same model.
  void follow(const config::Recipe& recipe);
};

model::Voice untrained_voice(const config::Recipe& recipe, const data::Dataset& dataset);

/// With copies of the tensors, so that training can go on while it is written.
model::ModelFile to_checkpoint(const State& state);
State load_checkpoint(const std::filesystem::path& path);

}  // namespace tacodca::train
