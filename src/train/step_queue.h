#pragma once

#include <optional>

#include "train/step.h"

namespace tacodca::train {

/// Keeps a GPU busy: the next step is queued before the host waits for this one. The results are those of
/// taking the steps one by one.
class StepQueue {
 public:
  StepQueue(State& state, std::uint64_t seed, const distributed::Group& group)
      : state_(state), seed_(seed), group_(group) {}

  /// Queues the coming step, unless that has been done.
  void begin() {
    if (!queued_) queue(state_.progress.step + 1, nullptr);
  }

  /// Waits for the queued step. With `go_on`, a GPU begins the next one first. The weights are those of the
  /// finished step only without `go_on`, or after a fault that is not routine.
  StepReport finish(bool go_on) {
    Entry current = std::exchange(queued_, std::nullopt).value();
    const std::int64_t step = current.work.step;
    const bool same_task = !state_.model.changes_task(step) && !state_.model.changes_task(step + 1);
    if (go_on && same_task && !state_.context.device.is_cpu()) queue(step + 1, &current.work);
    StepReport report = finish_step(state_, current.work, group_);
    if (report.cancels_next) queued_.reset();
    if (!report.skipped()) last_update_ = std::move(current.batch);
    return report;
  }

  /// The batch of the last step here that was not skipped.
  const std::optional<Batch>& last_update() const { return last_update_; }

 private:
  struct Entry {
    Batch batch;
    QueuedStep work;
  };

  void queue(std::int64_t step, const QueuedStep* previous) {
    Batch batch = state_.model.batch({step, seed_, group_.rank(), group_.size()});
    QueuedStep work = begin_step(state_, batch, group_, previous);
    queued_ = Entry{std::move(batch), std::move(work)};
  }

  State& state_;
  std::uint64_t seed_;
  const distributed::Group& group_;
  std::optional<Entry> queued_;
  std::optional<Batch> last_update_;
};

}  // namespace tacodca::train
