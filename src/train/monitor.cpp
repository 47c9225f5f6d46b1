#include "train/monitor.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "io/file.h"
#include "report/page.h"
#include "synth/pictures.h"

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
      events_(run_.tensorboard(), state.voice.step + 1),
      bar_("training", state.voice.recipe.train.steps, state.voice.step) {}

void Monitor::record(const StepReport& report, const State& state) {
  const Clock::time_point now = Clock::now();
  recent_seconds_ =
      0.95 * recent_seconds_ + std::chrono::duration<double>(now - std::exchange(last_time_, now)).count();
  recent_frames_ = 0.95 * recent_frames_ + static_cast<double>(report.frames);

  metrics_.append(to_json(report));
  chart(report, report.step - state.progress.updates);
  watch_skips(report);
  bar_.update(report.step, fmt::format("loss {:.3f}, r {}, {:.0f} frames/s", state.supervisor.guard.mean_loss,
                                       report.r, frames_per_second()));
}

void Monitor::chart(const StepReport& report, std::int64_t skipped_steps) {
  std::vector<std::pair<std::string, double>> values{{"loss/total", report.loss()},
                                                     {"loss/mel", report.mel_loss},
                                                     {"loss/stop", report.stop_loss},
                                                     {"loss/alignment", report.alignment_loss},
                                                     {"schedule/learning_rate", report.learning_rate},
                                                     {"schedule/r", report.r},
                                                     {"schedule/batch_size", report.batch_size},
                                                     {"precision/loss_scale", report.loss_scale},
                                                     {"precision/skipped_steps", skipped_steps},
                                                     {"gradient_norm/all", report.grad_norm},
                                                     {"speed/frames_per_second", frames_per_second()}};
  for (const auto& [module, norm] : report.module_norms) values.emplace_back("gradient_norm/" + module, norm);
  events_.scalars(report.step, values);
  events_.flush();
}

void Monitor::watch_skips(const StepReport& report) {
  if (report.skipped() && ++window_skips_ == kAbnormalSkips) {
    say(fmt::format(
        "warning: {} of the last {} steps were skipped, most recently because {}. An odd skip is normal; "
        "this many suggests too high a train.learning_rate, or damaged clips",
        window_skips_, window_steps_ + 1, report.skip_reason));
  }
  if (++window_steps_ == kSkipWindowSteps) window_steps_ = window_skips_ = 0;
}

void Monitor::publish(const Assessment& assessment, const audio::MelSettings& settings) {
  const eval::Scores& scores = assessment.evaluation.scores;
  std::vector<std::pair<std::string, double>> values = eval::measures(scores);
  for (auto& [name, value] : values) name.insert(0, "held_out/");
  events_.scalars(scores.step, values);

  const std::string picture = io::encode_heatmaps_png(assessment.evaluation.pictures);
  io::write_file_atomically(run_.alignment_picture(scores.step), picture, /*durable=*/false);
  events_.image(scores.step, "held_out/alignment", picture);

  std::vector<std::string> files;
  for (const auto& [text, mel, wave, dropped] : assessment.samples) {
    const int number = static_cast<int>(files.size()) + 1;
    const std::string sound = audio::encode_wav(wave);
    io::write_file_atomically(run_.sample(scores.step, number), sound, /*durable=*/false);
    files.push_back(io::RunLayout().sample(scores.step, number).generic_string());
    events_.audio(scores.step, fmt::format("speech/{}", number), sound, wave.sample_rate,
                  std::ssize(wave.samples));
    events_.image(scores.step, fmt::format("spectrogram/{}", number),
                  io::encode_heatmaps_png(std::array{synth::spectrogram_panel(mel, settings)}));
  }
  events_.flush();
  evaluations_.append(to_json(assessment, files, frames_per_second()));
  report::write_report(std::array{run_.folder}, run_.report());
  say(describe(assessment));
  last_time_ = Clock::now();
}

void record_rollback(const io::RunLayout& run, std::int64_t failed_step, std::int64_t to_step,
                     const std::string& reason) {
  StepLog(run.rollbacks(), std::numeric_limits<std::int64_t>::max())
      .append(nlohmann::ordered_json{{"step", failed_step}, {"to_step", to_step}, {"reason", reason}}.dump());
}

}  // namespace tacodca::train
