#pragma once

#include "train/state.h"
#include "train/step_report.h"

namespace tacodca::train {

/// Forward, backward, unscale, clip and update, at the stage and rate that the recipe gives this step.
/// A skipped step advances the step and the loss scale, and leaves weights, moments and statistics alone.
StepReport take_step(State& state, data::Batch batch);

/// Leaves the batch's scaled gradients on the weights, summed over train.accumulate pieces.
/// Batch norm's running statistics do not move.
StepReport try_batch(const State& state, data::Batch batch, int r);

/// Whether the state is fit to be saved. The last update has been seen by no loss yet, so this runs one.
bool is_healthy(const State& state, data::Batch batch);

}  // namespace tacodca::train
