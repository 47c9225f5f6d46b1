#include "train/monitor.h"

#include <fmt/format.h>

#include "eval/evaluate.h"
#include "train/failure.h"

namespace tacodca::train {
namespace {

/// The scaler probes upwards once in 2,000 steps, so a healthy run skips far fewer than this.
constexpr int kSkipWindowSteps = 200;
constexpr int kAbnormalSkips = 10;

}  // namespace

Monitor::Monitor(io::RunLayout run, const State& state)
    : run_(std::move(run)),
      metrics_(run_.metrics(), state.voice.step),
      evaluations_(run_.evaluations(), state.voice.step),
      bar_("training", state.voice.recipe.train.steps, state.voice.step) {}

void Monitor::record(const StepReport& report, const State& state, data::Batch batch) {
  metrics_.append(to_json(report));
  watch_skips(report);
  if (!report.non_finite.empty() && !std::exchange(failure_saved_, true)) {
    std::string ids;
    for (const data::Example& example : batch) ids += " " + example.id;
    save_failure(run_.failure(report.step), state, batch);
    say(fmt::format("warning: step {} was skipped: a value that is not finite arose in {}\n  clips:{}\n"
                    "  run the step again with: tacodca replay {}",
                    report.step, report.non_finite, ids, run_.failure(report.step).string()));
  }

  const Clock::time_point now = Clock::now();
  recent_seconds_ = 0.95 * recent_seconds_ + std::chrono::duration<double>(now - std::exchange(last_time_, now)).count();
  recent_frames_ = 0.95 * recent_frames_ + static_cast<double>(report.frames);
  bar_.update(report.step, fmt::format("loss {:.3f}, r {}, {:.0f} frames/s", state.supervisor.guard.mean_loss, report.r,
                                       recent_frames_ / recent_seconds_));
}

void Monitor::watch_skips(const StepReport& report) {
  if (report.skipped() && ++window_skips_ == kAbnormalSkips) {
    say(fmt::format("warning: {} of the last {} steps were skipped, most recently because {}. An odd skip is normal; "
                    "this many suggests too high a train.learning_rate, or damaged clips",
                    window_skips_, window_steps_ + 1, report.skip_reason));
  }
  if (++window_steps_ == kSkipWindowSteps) window_steps_ = window_skips_ = 0;
}

Assessment Monitor::assess(State& state, const data::Dataset& dataset) {
  const model::Voice& voice = state.voice;
  const eval::Evaluation evaluation =
      eval::evaluate(voice, dataset, eval::evaluation_clips(dataset), voice.recipe.data.reference_times);
  const eval::Scores& scores = evaluation.scores;
  io::write_heatmaps_png(run_.alignment_picture(voice.step), evaluation.pictures);
  evaluations_.append(eval::to_json(scores));

  const eval::Verdict verdict =
      eval::judge(eval::aligned(scores), state.progress.has_aligned, voice.step, voice.recipe.train.steps);
  state.progress.has_aligned |= verdict == eval::Verdict::kAligned;
  const bool best = eval::free_running_cost(scores) < state.progress.best_cost;
  if (best) {
    model::to_file(voice).write(run_.best_voice());
    state.progress.best_cost = eval::free_running_cost(scores);
  }

  std::string line = fmt::format("step {}: {}; held-out loss {:.3f}, MCD {:.2f} dB, {:.0f}% stop, {} skips, {} repeats",
                                 voice.step, eval::name_of(verdict), scores.loss, scores.mcd_dtw,
                                 100 * scores.stop_rate, scores.skips, scores.repeats);
  if (scores.within_one_token) {
    line += fmt::format(", {:.3f} within one token (a straight line: {:.3f})", *scores.within_one_token,
                        *scores.straight_line);
  }
  if (best) line += " (best voice so far)";
  if (!eval::likely_causes(verdict).empty()) {
    for (const std::string& reason : eval::reasons_not_aligned(scores)) line += "\n  " + reason;
    line += fmt::format("\n  likely causes: {}", eval::likely_causes(verdict));
  }
  say(line);
  last_time_ = Clock::now();
  return {scores, verdict};
}

}  // namespace tacodca::train
