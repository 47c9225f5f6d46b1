#pragma once

#include <chrono>

#include "io/progress.h"
#include "io/run_layout.h"
#include "report/events.h"
#include "train/state.h"
#include "train/step_log.h"
#include "train/step_report.h"

namespace tacodca::train {

/// Tells the person, the run folder and TensorBoard how training is going, from a given step on.
class Monitor {
 public:
  Monitor(io::RunLayout run, std::string label, std::int64_t steps_done, std::int64_t steps);

  void record(const StepReport& report, const State& state);
  void publish(std::int64_t step, const Validation& validation, bool is_best);
  void say(std::string_view line) { bar_.print_line(line); }

 private:
  using Clock = std::chrono::steady_clock;

  void watch_skips(const StepReport& report);
  void chart(const StepReport& report, std::int64_t skipped_steps);
  double frames_per_second() const { return recent_frames_ / recent_seconds_; }

  io::RunLayout run_;
  StepLog metrics_;
  StepLog evaluations_;
  report::EventWriter events_;
  io::ProgressBar bar_;
  int window_steps_ = 0;
  int window_skips_ = 0;
  Clock::time_point last_time_ = Clock::now();
  double recent_frames_ = 0;
  double recent_seconds_ = 0;
};

/// Adds a line to rollbacks.jsonl, which unlike the other logs is never cut back.
void record_rollback(const io::RunLayout& run, std::int64_t failed_step, std::int64_t to_step,
                     const std::string& reason);

}  // namespace tacodca::train
