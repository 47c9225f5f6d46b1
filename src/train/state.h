#pragma once

#include "amp/supervisor.h"
#include "data/dataset.h"
#include "models/voice.h"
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
  std::map<int, int>
      pieces_at_r;  ///< Where this machine's memory needs more than train.accumulate. Not stored.

  explicit State(model::Voice initial);
  /// Goes on under another recipe, which must describe the same model.
  void follow(const config::Recipe& recipe);
  /// That a batch is split into.
  int pieces(int r) const {
    return pieces_at_r.contains(r) ? pieces_at_r.at(r) : voice.recipe.train.accumulate;
  }
};

model::Voice untrained_voice(const config::Recipe& recipe, const data::Dataset& dataset);

/// With copies of the tensors on the host, so that training can go on while it is written.
model::ModelFile to_checkpoint(const State& state);
State load_checkpoint(const std::filesystem::path& path);

}  // namespace tacodca::train
