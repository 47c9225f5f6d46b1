#include "train/monitor.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "io/file.h"

namespace tacodca::train {
namespace {

/// The scaler probes upwards once in 2,000 steps, so a healthy run skips far fewer than this.
constexpr int kSkipWindowSteps = 200;
constexpr int kAbnormalSkips = 10;

}  // namespace

Monitor::Monitor(io::RunLayout run, std::string label, std::int64_t steps_done, std::int64_t steps)
    : run_(std::move(run)),
      metrics_(run_.metrics(), steps_done),
      evaluations_(run_.evaluations(), steps_done),
      events_(run_.tensorboard(), steps_done + 1),
      bar_(std::move(label), steps, steps_done) {}

void Monitor::record(const StepReport& report, const State& state) {
  const Clock::time_point now = Clock::now();
  recent_seconds_ =
      0.95 * recent_seconds_ + std::chrono::duration<double>(now - std::exchange(last_time_, now)).count();
  recent_frames_ = 0.95 * recent_frames_ + static_cast<double>(report.frames);

  metrics_.append(to_json(report));
  chart(report, report.step - state.progress.updates);
  watch_skips(report);
  const std::string stage = report.schedule.empty() ? ""
                                                    : fmt::format("{} {}, ", report.schedule.front().first,
                                                                  report.schedule.front().second);
  bar_.update(report.step, fmt::format("loss {:.3f}, {}{:.0f} frames/s", state.supervisor.guard.mean_loss,
                                       stage, frames_per_second()));
}

void Monitor::chart(const StepReport& report, std::int64_t skipped_steps) {
  NamedValues values{{"loss/total", report.loss()},
                     {"schedule/learning_rate", report.learning_rate},
                     {"precision/loss_scale", report.loss_scale},
                     {"precision/skipped_steps", skipped_steps},
                     {"gradient_norm/all", report.grad_norm},
                     {"speed/frames_per_second", frames_per_second()}};
  for (const auto& [name, loss] : report.losses) values.emplace_back("loss/" + name, loss);
  for (const auto& [name, value] : report.schedule) values.emplace_back("schedule/" + name, value);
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

void Monitor::publish(std::int64_t step, const Validation& validation, bool is_best) {
  NamedValues scores = validation.scores;
  for (auto& [name, value] : scores) name.insert(0, "held_out/");
  events_.scalars(step, scores);
  for (const auto& [tag, file, bytes, sample_rate, samples] : validation.media) {
    if (!file.empty()) io::write_file_atomically(run_.folder / file, bytes, /*durable=*/false);
    if (tag.empty()) continue;
    sample_rate > 0 ? events_.audio(step, tag, bytes, sample_rate, samples) : events_.image(step, tag, bytes);
  }
  events_.flush();

  nlohmann::ordered_json record{{"step", step}};
  record.update(validation.record);
  record["best"] = is_best;
  record["frames_per_second"] = std::round(frames_per_second());
  evaluations_.append(record.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
  say(fmt::format("step {}: {}{}{}", step, validation.summary, is_best ? " (best so far)" : "",
                  validation.advice));
  last_time_ = Clock::now();
}

void record_rollback(const io::RunLayout& run, std::int64_t failed_step, std::int64_t to_step,
                     const std::string& reason) {
  StepLog(run.rollbacks(), std::numeric_limits<std::int64_t>::max())
      .append(nlohmann::ordered_json{{"step", failed_step}, {"to_step", to_step}, {"reason", reason}}.dump());
}

}  // namespace tacodca::train
