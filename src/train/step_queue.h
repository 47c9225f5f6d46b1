#pragma once

#include <optional>

#include "config/schedule.h"
#include "data/loader.h"
#include "train/step.h"

namespace tacodca::train {

/// Keeps a GPU busy: the next step is queued before the host waits for this one. The results are those of
/// taking the steps one by one.
class StepQueue {
 public:
  StepQueue(State& state, data::Loader& loader, const distributed::Group& group)
      : state_(state), loader_(loader), group_(group) {}

  /// Queues the coming step, unless that has been done.
  void begin() {
    if (current_) return;
    batch_ = loader_.batch(state_.voice.step);
    current_.emplace(state_, batch_, group_);
  }

  /// Waits for that step. Without `go_on`, or after a fault that is not routine, the weights are then this
  /// step's.
  StepReport finish(bool go_on) {
    const QueuedStep current = std::exchange(current_, std::nullopt).value();
    const std::int64_t step = state_.voice.step + 1;
    const auto r_after = [&](std::int64_t done) {
      return config::stage_at(state_.voice.recipe.train, done).r;
    };
    const bool same_r = r_after(step - 1) == state_.voice.r && r_after(step) == state_.voice.r;
    if (go_on && same_r && !state_.voice.model.device().is_cpu()) {
      batch_ = loader_.batch(step);
      current_.emplace(state_, batch_, group_, &current);
    }
    QueuedStep::Outcome outcome = current.finish(state_, group_);
    if (outcome.voids_the_next) current_.reset();
    return std::move(outcome.report);
  }

  /// This rank's share of the last step queued.
  data::Batch batch() const { return batch_; }

 private:
  State& state_;
  data::Loader& loader_;
  const distributed::Group& group_;
  std::vector<data::Example> batch_;
  std::optional<QueuedStep> current_;
};

}  // namespace tacodca::train
