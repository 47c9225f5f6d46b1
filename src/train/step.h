#pragma once

// `batch` is this rank's share, which may be empty. Reports are of the whole batch, and the same on every
// rank.

#include "train/batch_pass.h"

namespace tacodca::train {

/// Forward, backward, unscale, clip and update, at the stage and rate that the recipe gives this step. All of
/// it is queued on the device, and the host learns how it went only in finish(). A skipped step advances the
/// step and the loss scale, and leaves weights, moments and statistics alone.
class QueuedStep {
 public:
  /// `previous` is a step that is not finished yet. The voice must have been updated at this stage's r by
  /// then.
  QueuedStep(State& state, data::Batch batch, const distributed::Group& group,
             const QueuedStep* previous = nullptr);

  struct Outcome {
    StepReport report;
    bool voids_the_next;  ///< A step queued behind this one has changed nothing, and must be queued again.
  };
  /// Brings the rest of `state` up to this step.
  Outcome finish(State& state, const distributed::Group& group) const;

 private:
  std::int64_t step_;
  amp::DeviceSupervisor supervisor_;
  Tensor updates_;
  std::vector<Tensor> statistics_before_;
  BatchPass pass_;
  attention::Download readings_;

  /// Returns the readings.
  Tensor update(const State& state, double share_of_clips, const distributed::Group& group);
};

inline StepReport take_step(State& state, data::Batch batch, const distributed::Group& group = {}) {
  return QueuedStep(state, batch, group).finish(state, group).report;
}

/// Leaves the batch's scaled gradients on the weights, summed over the pieces and the ranks.
/// Batch norm's running statistics do not move.
StepReport try_batch(const State& state, data::Batch batch, int r, const distributed::Group& group = {});

/// Whether the state is fit to be saved. The last update has been seen by no loss yet, so this runs one.
bool is_healthy(const State& state, data::Batch batch, const distributed::Group& group = {});

}  // namespace tacodca::train
