#include "train/train.h"

#include <fmt/format.h>

#include <iostream>

#include "corpus/check/check.h"
#include "data/loader.h"
#include "report/page.h"
#include "train/checkpoints.h"
#include "train/failure.h"
#include "train/fit.h"
#include "train/monitor.h"
#include "train/run_lock.h"
#include "train/start.h"
#include "train/step_queue.h"
#include "train/warm_start.h"

namespace tacodca::train {
namespace {

constexpr int kRoutineSkips = 2;

/// Every rank holds the same state and takes the same turns. Only the leader has a lock and a monitor.
class Run {
 public:
  Run(const config::Recipe& recipe, const TrainOptions& options, const distributed::Group& group)
      : recipe_(recipe), options_(options), group_(group), layout_{options.folder}, checkpoints_(layout_) {
    group_.leader_first([&] { open(); });
    tell(describe_setup(*state_, group_.size()));
  }

  TrainResult train() {
    while (!attempt()) {
      if (state_->progress.rollbacks < recipe_.train.max_rollbacks) {
        group_.leader_first([&] { roll_back(); });
        continue;
      }
      result_.ending = Ending::kDiverged;
      result_.diagnosis = fmt::format(
          "training diverged at step {}, after {} rollbacks: {}. Lower train.learning_rate, and look for "
          "damaged clips with `tacodca check`. Every saved checkpoint is from before the fault",
          state_->voice.step, state_->progress.rollbacks, fault_);
      break;
    }
    checkpoints_.wait();
    if (group_.leads()) report::write_report(std::array{layout_.folder}, layout_.report());
    result_.step = state_->voice.step;
    result_.skipped_steps = state_->voice.step - state_->progress.updates;
    result_.rollbacks = state_->progress.rollbacks;
    result_.precision = amp::name_of(state_->supervisor.precision);
    result_.device = state_->voice.model.device().str();
    result_.kernels = state_->voice.path() == attention::Path::kFused ? "fused" : "reference";
    return result_;
  }

 private:
  /// Trains on from state_. False if it diverges.
  bool attempt() {
    State& state = *state_;
    options_.adapt(state.voice);
    const config::TrainSettings& train = recipe_.train;
    data::Loader loader = make_loader();
    StepQueue queue(state, loader, group_);
    std::optional<Monitor> monitor;
    if (group_.leads()) monitor.emplace(layout_, state);
    bool failure_saved = false;

    while (state.voice.step < train.steps && result_.ending == Ending::kFinished) {
      const std::int64_t step = state.voice.step + 1;
      const auto due = [&](std::int64_t every) { return step % every == 0 || step == train.steps; };
      queue.begin();
      const bool stopping = group_.any(options_.should_stop(step)) && step < train.steps;
      const bool pausing = stopping || due(train.eval_every_steps) || due(train.checkpoint_every_steps);
      const StepReport report = queue.finish(/*go_on=*/!pausing);
      if (monitor) monitor->record(report, state);
      if (monitor && !report.non_finite.empty() && !std::exchange(failure_saved, true)) {
        monitor->say(
            save_failure(layout_.failure(report.step), state, loader.whole_batch(report.step - 1), report));
      }
      if (state.supervisor.guard.diverged()) {
        fault_ = fmt::format("{} steps in a row were skipped because {}{}",
                             state.supervisor.guard.skips_in_a_row, report.skip_reason,
                             report.non_finite.empty() ? "" : ", first in " + report.non_finite);
        return false;
      }
      if (!pausing) continue;
      if (stopping) result_.ending = Ending::kStopped;
      // While skips go on, the run may be failing: a rollback must find a checkpoint from before them.
      if (state.supervisor.guard.skips_in_a_row > kRoutineSkips && !stopping && report.step < train.steps)
        continue;
      if (!is_healthy(state, queue.batch(), group_)) {
        fault_ = "the weights give a loss that is not finite, or is over ten times its best";
        return false;
      }
      if (due(train.eval_every_steps) && group_.any(monitor && is_hopeless(*monitor))) give_up();
      if (monitor && (result_.ending != Ending::kFinished || due(train.checkpoint_every_steps)))
        checkpoints_.save(state);
    }
    return true;
  }

  data::Loader make_loader() const {
    return {dataset_,
            recipe_.train,
            io::derive_key(recipe_.train.seed, state_->progress.rollbacks),
            {group_.rank(), group_.size()}};
  }

  /// Assesses the run, and keeps its voice if that is the best so far.
  bool is_hopeless(Monitor& monitor) {
    const Assessment assessment = assess(*state_, dataset_, eval::evaluation_clips(dataset_));
    result_.scores = assessment.evaluation.scores;
    state_->progress.has_aligned |= assessment.verdict == eval::Verdict::kAligned;
    if (assessment.best) {
      model::to_file(state_->voice).write(layout_.best_voice());
      state_->progress.best_cost = eval::free_running_cost(*result_.scores);
    }
    monitor.publish(assessment, recipe_.audio.mel);
    return assessment.verdict == eval::Verdict::kNotAligning && recipe_.train.stop_if_not_aligning;
  }

  void give_up() {
    result_.ending = Ending::kNotAligning;
    result_.diagnosis = fmt::format("not aligning at step {}; likely causes: {}", state_->voice.step,
                                    eval::likely_causes(eval::Verdict::kNotAligning));
  }

  void roll_back() {
    const std::int64_t failed_step = state_->voice.step;
    const Progress failed = state_->progress;
    const std::pair fit(state_->pieces_at_r, state_->voice.fused_is_faulty);
    state_.reset();  // There may be no room for two.
    state_ = checkpoints_.load_newest();
    if (!state_) begin();
    state_->follow(recipe_);
    std::tie(state_->pieces_at_r, state_->voice.fused_is_faulty) = fit;
    state_->progress.rollbacks = failed.rollbacks + 1;
    state_->progress.best_cost = failed.best_cost;  // That voice is still on the disk.
    result_.ending = Ending::kFinished;
    if (group_.leads()) record_rollback(layout_, failed_step, state_->voice.step, fault_);
    tell(fmt::format(
        "warning: diverged at step {}: {}\n  rollback {} of {}: back to step {}, with other data and half "
        "the learning rate\n",
        failed_step, fault_, failed.rollbacks + 1, recipe_.train.max_rollbacks, state_->voice.step));
  }

  void open() {
    if (group_.leads()) {
      lock_.emplace(layout_.folder);
      if (!options_.resume && layout_.holds_a_run()) {
        throw io::InputError(layout_.folder,
                             "this folder holds a run; add --resume, or choose another --out");
      }
      layout_.remove_leftovers();
    }
    state_ = checkpoints_.load_newest();
    if (state_) {
      tell(fmt::format("resuming from step {}\n{}", state_->voice.step,
                       check_recipe_change(state_->voice, recipe_)));
      state_->follow(recipe_);
    }
    read_corpus();
    if (!state_) begin();
    if (state_->voice.step >= recipe_.train.steps) return;
    check_fused_path(*state_, make_loader().batch(state_->voice.step));
    fit_in_memory(*state_, dataset_, group_.size());
    if (group_.leads()) rehearse(*state_, dataset_, layout_);
  }

  void read_corpus() {
    corpus::CheckResult checked = corpus::check_corpus(
        recipe_, {.threads = options_.threads, .frontend = state_ ? &state_->voice.frontend : nullptr});
    tell(corpus::describe_briefly(checked, recipe_));
    if (checked.dataset.train.empty()) {
      throw io::InputError(recipe_.data.paths.front(),
                           "no clip is usable for training; `tacodca check` says why");
    }
    dataset_ = std::move(checked.dataset);
  }

  void begin() {
    state_.emplace(untrained_voice(recipe_, dataset_));
    if (options_.from.empty()) return;
    tell(warm_start(state_->voice, model::load_voice(options_.from)) + '\n');
    checkpoints_.save(*state_);  // So that a resume, a rollback or another rank does not need the source.
    checkpoints_.wait();
  }

  void tell(const std::string& text) const {
    if (group_.leads()) std::cerr << text;
  }

  const config::Recipe& recipe_;
  const TrainOptions& options_;
  const distributed::Group& group_;
  io::RunLayout layout_;
  std::optional<RunLock> lock_;
  Checkpoints checkpoints_;
  data::Dataset dataset_;
  std::optional<State> state_;
  std::string fault_;
  TrainResult result_;
};

}  // namespace

TrainResult train(const config::Recipe& recipe, const TrainOptions& options, const distributed::Group& group) {
  return Run(recipe, options, group).train();
}

}  // namespace tacodca::train
