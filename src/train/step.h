#pragma once

// A batch is this rank's shard. Reports describe the whole batch, and are the same on every rank.

#include "train/backward.h"

namespace tacodca::train {

/// A step whose work is queued on the device, and whose result the host has not read.
struct QueuedStep {
  std::int64_t step;
  amp::DeviceSupervisor supervisor;
  LossDownload losses;
  ops::Download inspection;
};

/// Queues a step: forward, backward, unscale, clip and update. A skipped step advances the step and the loss
/// scale, and leaves weights, moments and statistics alone. `previous` is a step of the same task that is not
/// finished yet.
QueuedStep begin_step(State& state, const Batch& batch, const distributed::Group& group,
                      const QueuedStep* previous = nullptr);
/// Waits for the step, and brings the rest of `state` up to it.
StepReport finish_step(State& state, const QueuedStep& queued, const distributed::Group& group);

inline StepReport take_step(State& state, const Batch& batch, const distributed::Group& group = {}) {
  return finish_step(state, begin_step(state, batch, group), group);
}

/// Leaves the batch's scaled gradients on the weights. The running statistics do not move.
StepReport try_batch(const State& state, const Batch& batch, const distributed::Group& group = {});

/// Whether the state is fit to be saved. No loss has seen the last update yet, so this computes one.
bool is_healthy(const State& state, const Batch& last_update, const distributed::Group& group = {});

}  // namespace tacodca::train
