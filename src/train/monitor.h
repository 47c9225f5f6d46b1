#pragma once

#include <chrono>

#include "eval/scores.h"
#include "eval/verdict.h"
#include "io/progress.h"
#include "io/run_layout.h"
#include "train/state.h"
#include "train/step_log.h"
#include "train/step_report.h"

namespace tacodca::train {

struct Assessment {
  eval::Scores scores;
  eval::Verdict verdict;
};

/// Tells the person and the run folder how training is going, from a given step on.
class Monitor {
 public:
  Monitor(io::RunLayout run, const State& state);

  void record(const StepReport& report, const State& state, data::Batch batch);
  /// Scores the held-out clips, draws their alignments, and saves the voice if it is the best so far.
  Assessment assess(State& state, const data::Dataset& dataset);
  void say(std::string_view line) { bar_.print_line(line); }

 private:
  using Clock = std::chrono::steady_clock;

  void watch_skips(const StepReport& report);

  io::RunLayout run_;
  StepLog metrics_;
  StepLog evaluations_;
  io::ProgressBar bar_;
  bool failure_saved_ = false;
  int window_steps_ = 0;
  int window_skips_ = 0;
  Clock::time_point last_time_ = Clock::now();
  double recent_frames_ = 0;
  double recent_seconds_ = 0;
};

}  // namespace tacodca::train
