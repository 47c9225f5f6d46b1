#include "train/trainer.h"

#include <malloc.h>

#include "io/console.h"
#include "io/random.h"
#include "train/failure.h"
#include "train/preflight.h"

namespace tacodca::train {
namespace {

constexpr int kRoutineSkips = 2;

std::string describe_skips(const amp::DivergenceGuard& guard, const StepReport& last) {
  return fmt::format("{} steps in a row were skipped because {}{}", guard.skips_in_a_row, last.skip_reason,
                     last.non_finite.empty() ? "" : ", first in " + last.non_finite);
}

}  // namespace

Result Trainer::train_until_stopped() {
  StepQueue queue(state_, data_seed(), group_);
  for (std::int64_t step = state_.progress.step + 1; step <= options_.steps; ++step) {
    folder_.check();
    queue.begin();
    const bool stops = group_.any(options_.should_stop(step)) || step == options_.steps;
    const bool validates = is_due(step, options_.validate_every_steps);
    const bool saves = stops || is_due(step, options_.checkpoint_every_steps);
    const StepReport report = queue.finish(/*go_on=*/!validates && !saves);
    record(report);
    if (state_.supervisor.guard.diverged())
      return result(StopReason::kDiverged, describe_skips(state_.supervisor.guard, report));

    const bool keeps = (validates || saves) && can_keep(queue, stops);
    if (stops && !keeps)
      return result(StopReason::kDiverged,
                    "the weights give a loss that is not finite, or is over ten times its best");
    const std::optional<std::string> give_up = keeps && validates ? validate() : std::nullopt;
    if (validates) malloc_trim(0);  // Or the heap keeps the size of its pictures, and of the growing report.
    if (keeps && (saves || give_up)) save();
    if (give_up) return result(StopReason::kGaveUp, *give_up);
    if (stops && step < options_.steps) return result(StopReason::kStopped);
  }
  return result(StopReason::kFinished);
}

Result Trainer::train() {
  if (state_.progress.step == 0) initial_ = to_checkpoint(state_);
  Result ended;
  while (true) {
    if (group_.is_main())
      monitor_.emplace(folder_.layout(), options_.label, state_.progress.step, options_.steps);
    failure_saved_ = false;
    ended = train_until_stopped();
    monitor_.reset();
    if (ended.stop_reason != StopReason::kDiverged || ended.rollbacks >= options_.max_rollbacks) break;
    group_.main_first([&] { roll_back(ended.diagnosis); });
  }
  if (ended.stop_reason == StopReason::kDiverged) {
    ended.diagnosis = fmt::format(
        "training diverged at step {}, after {} rollbacks: {}. Lower train.learning_rate, and look for "
        "damaged clips with `tacodca check`. Every saved checkpoint is from before the fault",
        ended.step, ended.rollbacks, ended.diagnosis);
  }
  folder_.wait();
  if (group_.is_main()) options_.on_publish();
  return ended;
}

void Trainer::prepare(const std::optional<ops::StateDict>& checkpoint) {
  if (checkpoint) restore(state_, *checkpoint);
  const std::int64_t step = state_.progress.step;
  if (group_.is_main()) {
    if (const std::int64_t logged = last_logged_step(folder_.layout().metrics()); logged < step)
      io::log("warning: {} ends at step {}, so the log and the report will lack steps {} to {}\n",
              folder_.layout().metrics().string(), logged, logged + 1, step);
  }
  if (step >= options_.steps) return;
  if (state_.context.fused() && !state_.context.device.is_cpu())
    check_fused_kernels(state_, state_.model.batch({step + 1, data_seed(), group_.rank(), group_.size()}));
  probe_memory(state_, group_.size());
  if (!group_.is_main()) return;
  recover_best_cost();
  dry_run(state_, folder_.layout().checkpoint_folder() / ".trial.partial");
}

void Trainer::save() {
  initial_.reset();
  if (!group_.is_main()) return;
  folder_.save(to_checkpoint(state_), options_.keep_checkpoints,
               std::bind_front(&Trainable::stage_at, &state_.model));
}

std::uint64_t Trainer::data_seed() const { return io::derive_key(options_.seed, state_.progress.rollbacks); }

void Trainer::record(const StepReport& report) {
  if (!monitor_) return;
  monitor_->record(report, state_);
  if (report.non_finite.empty() || std::exchange(failure_saved_, true)) return;
  monitor_->say(save_failure(folder_.layout().failure(report.step), state_,
                             state_.model.batch({report.step, data_seed()}), report));
}

bool Trainer::can_keep(const StepQueue& queue, bool is_last) const {
  if (state_.supervisor.guard.skips_in_a_row > kRoutineSkips && !is_last) return false;
  // A skipped batch says nothing about the weights.
  const std::optional<Batch>& batch = queue.last_update();
  return !batch || is_healthy(state_, *batch, group_);
}

std::optional<std::string> Trainer::validate() {
  Validation validation;
  if (monitor_) {
    const at::NoGradGuard no_grad;
    validation = state_.model.validate(state_.context, /*dry_run=*/false);
    const bool is_best = validation.cost && *validation.cost < state_.progress.best_cost;
    if (is_best) {
      ops::StateDict best = state_.model.save_to_share();
      best.metadata["step"] = std::to_string(state_.progress.step);
      best.write(folder_.layout().best_voice());
      state_.progress.best_cost = *validation.cost;
    }
    monitor_->publish(state_.progress.step, validation, is_best);
    options_.on_publish();
  }
  return group_.any(!validation.give_up.empty()) ? std::optional(validation.give_up) : std::nullopt;
}

void Trainer::recover_best_cost() {
  std::optional<ops::StateDict> best;
  try {
    if (std::filesystem::exists(folder_.layout().best_voice()))
      best = ops::StateDict::read(folder_.layout().best_voice());
  } catch (const io::InputError& error) {
    io::log("warning: {}; the next validation replaces it\n", error.what());
  }
  if (!best) state_.progress.best_cost = Progress().best_cost;
  if (!best || step_of(*best) <= state_.progress.step) return;

  // It is from after the checkpoint, which therefore does not know its cost.
  const at::NoGradGuard no_grad;
  const ops::StateDict now = to_checkpoint(state_);
  state_.model.load(*best, state_.model.progress());
  const std::optional<double> cost = state_.model.validate(state_.context, /*dry_run=*/false).cost;
  restore(state_, now);
  // Just above, so that the step that made it is logged as the best again.
  if (cost) state_.progress.best_cost = std::min(state_.progress.best_cost, std::nextafter(*cost, HUGE_VAL));
}

void Trainer::roll_back(const std::string& fault) {
  const Progress failed = state_.progress;
  std::optional<ops::StateDict> checkpoint = folder_.newest_checkpoint();
  if (!checkpoint) checkpoint = initial_;
  if (!checkpoint)
    throw std::runtime_error(
        fmt::format("training diverged at step {}, and its checkpoints are gone: {}", failed.step, fault));
  restore(state_, *checkpoint);
  state_.progress.rollbacks = failed.rollbacks + 1;
  state_.progress.best_cost = failed.best_cost;  // That model is still on the disk.
  if (!group_.is_main()) return;
  record_rollback(folder_.layout(), failed.step, state_.progress.step, fault);
  io::log(
      "warning: diverged at step {}: {}\n  rollback {} of {}: back to step {}, with other data and half the "
      "learning rate\n",
      failed.step, fault, failed.rollbacks + 1, options_.max_rollbacks, state_.progress.step);
}

Result Trainer::result(StopReason reason, std::string diagnosis) const {
  const Progress& progress = state_.progress;
  return {reason, std::move(diagnosis), progress.step, progress.step - progress.updates, progress.rollbacks};
}

}  // namespace tacodca::train
