#include "train/train.h"

#include <fmt/format.h>

#include <iostream>

#include "attention/kernels/dispatch.h"
#include "data/check.h"
#include "data/loader.h"
#include "train/checkpoints.h"
#include "train/monitor.h"
#include "train/run_lock.h"
#include "train/start.h"
#include "train/step.h"
#include "train/warm_start.h"

namespace tacodca::train {
namespace {

bool holds_a_run(const io::RunLayout& run) {
  return std::filesystem::exists(run.metrics()) || std::filesystem::exists(run.best_voice()) ||
         !run.checkpoints().empty();
}

std::string describe_setup(const State& state) {
  std::int64_t weights = 0;
  for (const model::NamedTensor& weight : state.voice.model.parameters().weights()) weights += weight.tensor.numel();
  const amp::Precision precision = state.supervisor.precision;
  const bool emulated =
      precision == amp::Precision::kFp16 || (precision == amp::Precision::kBf16 && !kernels::has_bf16_instructions());
  return fmt::format("{:.1f} M weights; device cpu, {} threads; precision {}{}; {} kernels ({})\n",
                     static_cast<double>(weights) / 1e6, at::get_num_threads(), amp::name_of(precision),
                     emulated ? " (rounded to 16 bits, multiplied in FP32)" : "", state.voice.recipe.train.kernels,
                     kernels::cpu_kernels().name);
}

class Run {
 public:
  Run(const config::Recipe& recipe, const TrainOptions& options)
      : recipe_(recipe), options_(options), layout_{options.folder}, lock_(options.folder), checkpoints_(layout_) {
    if (!options.resume && holds_a_run(layout_)) {
      throw io::InputError(options.folder, "this folder holds a run; add --resume, or choose another --out");
    }
    state_ = checkpoints_.load_newest();
    if (state_) {
      const std::string changes = check_recipe_change(state_->voice, recipe);
      std::cerr << "resuming from step " << state_->voice.step << '\n' << changes;
      state_->follow(recipe);
    }
    read_corpus();
    if (!state_) begin();
    std::cerr << describe_setup(*state_);
  }

  TrainResult train() {
    if (state_->voice.step < recipe_.train.steps) rehearse(*state_, dataset_, layout_);
    while (!attempt()) {
      if (state_->progress.rollbacks >= recipe_.train.max_rollbacks) {
        result_.ending = Ending::kDiverged;
        result_.diagnosis = fmt::format(
            "training diverged at step {}, after {} rollbacks: {}. Lower train.learning_rate, and look for damaged "
            "clips with `tacodca check`. Every saved checkpoint is from before the fault",
            state_->voice.step, state_->progress.rollbacks, fault_);
        break;
      }
      roll_back();
    }
    checkpoints_.wait();
    result_.step = state_->voice.step;
    result_.skipped_steps = state_->voice.step - state_->progress.updates;
    result_.rollbacks = state_->progress.rollbacks;
    result_.precision = amp::name_of(state_->supervisor.precision);
    return result_;
  }

 private:
  /// Trains on from state_. False if it diverges.
  bool attempt() {
    State& state = *state_;
    const config::TrainSettings& train = recipe_.train;
    data::Loader loader(dataset_, train, io::derive_key(train.seed, state.progress.rollbacks));
    Monitor monitor(layout_, state);
    const auto due = [&](std::int64_t every) { return state.voice.step % every == 0 || state.voice.step == train.steps; };

    while (state.voice.step < train.steps && result_.ending == Ending::kFinished) {
      const std::vector<data::Example> batch = loader.batch(state.voice.step);
      const StepReport report = take_step(state, batch);
      monitor.record(report, state, batch);
      if (state.supervisor.guard.diverged()) {
        fault_ = fmt::format("{} steps in a row were skipped because {}{}", state.supervisor.guard.skips_in_a_row,
                             report.skip_reason, report.non_finite.empty() ? "" : ", first in " + report.non_finite);
        return false;
      }
      if (options_.should_stop(report.step) && report.step < train.steps) result_.ending = Ending::kStopped;

      const bool stopping = result_.ending != Ending::kFinished;
      if (!stopping && !due(train.eval_every_steps) && !due(train.checkpoint_every_steps)) continue;
      if (!is_healthy(state, batch)) {
        fault_ = "the weights give a loss that is not finite, or is over ten times its best";
        return false;
      }
      if (due(train.eval_every_steps)) heed(monitor.assess(state, dataset_));
      if (result_.ending != Ending::kFinished || due(train.checkpoint_every_steps)) checkpoints_.save(state);
    }
    return true;
  }

  void heed(const Assessment& assessment) {
    result_.scores = assessment.scores;
    if (assessment.verdict != eval::Verdict::kNotAligning || !recipe_.train.stop_if_not_aligning) return;
    result_.ending = Ending::kNotAligning;
    result_.diagnosis = fmt::format("not aligning at step {}; likely causes: {}", assessment.scores.step,
                                    eval::likely_causes(assessment.verdict));
  }

  void roll_back() {
    const std::int64_t failed_step = state_->voice.step;
    const Progress failed = state_->progress;
    state_ = checkpoints_.load_newest();
    if (!state_) begin();
    state_->follow(recipe_);
    state_->progress.rollbacks = failed.rollbacks + 1;
    state_->progress.best_cost = failed.best_cost;  // That voice is still on the disk.
    std::cerr << fmt::format("warning: diverged at step {}: {}\n  rollback {} of {}: back to step {}, with other "
                             "data and half the learning rate\n",
                             failed_step, fault_, failed.rollbacks + 1, recipe_.train.max_rollbacks, state_->voice.step);
  }

  void read_corpus() {
    data::CheckResult checked =
        data::check_corpus(recipe_, {.threads = options_.threads, .frontend = state_ ? &state_->voice.frontend : nullptr});
    std::cerr << data::describe_briefly(checked, recipe_);
    if (checked.dataset.train.empty()) {
      throw io::InputError(recipe_.data.paths.front(), "no clip is usable for training; `tacodca check` says why");
    }
    dataset_ = std::move(checked.dataset);
  }

  void begin() {
    state_.emplace(untrained_voice(recipe_, dataset_));
    if (options_.from.empty()) return;
    std::cerr << warm_start(state_->voice, model::load_voice(options_.from)) << '\n';
    checkpoints_.save(*state_);  // So that a resume or a rollback does not need the source.
  }

  const config::Recipe& recipe_;
  const TrainOptions& options_;
  io::RunLayout layout_;
  RunLock lock_;
  Checkpoints checkpoints_;
  data::Dataset dataset_;
  std::optional<State> state_;
  std::string fault_;
  TrainResult result_;
};

}  // namespace

TrainResult train(const config::Recipe& recipe, const TrainOptions& options) { return Run(recipe, options).train(); }

}  // namespace tacodca::train
