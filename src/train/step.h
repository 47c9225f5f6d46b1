#pragma once

// `batch` is this rank's share, which may be empty. Reports are of the whole batch, and the same on every
// rank.

#include "ranks/group.h"
#include "train/state.h"
#include "train/step_report.h"

namespace tacodca::train {

/// Forward, backward, unscale, clip and update, at the stage and rate that the recipe gives this step.
/// A skipped step advances the step and the loss scale, and leaves weights, moments and statistics alone.
StepReport take_step(State& state, data::Batch batch, const ranks::Group& group = {});

/// Leaves the batch's scaled gradients on the weights, summed over train.accumulate pieces and the ranks.
/// Batch norm's running statistics do not move.
StepReport try_batch(const State& state, data::Batch batch, int r, const ranks::Group& group = {});

/// Whether the state is fit to be saved. The last update has been seen by no loss yet, so this runs one.
bool is_healthy(const State& state, data::Batch batch, const ranks::Group& group = {});

}  // namespace tacodca::train
