#pragma once

#include "distributed/group.h"
#include "train/monitor.h"
#include "train/result.h"
#include "train/run_folder.h"
#include "train/step_queue.h"

namespace tacodca::train {

struct TrainerOptions {
  std::string label = "training";  ///< The progress bar's label.
  std::int64_t steps = 0;
  std::uint64_t seed = 1;
  std::int64_t validate_every_steps = 1000;
  std::int64_t checkpoint_every_steps = 1000;
  int keep_checkpoints = 3;
  int max_rollbacks = 3;
  /// Asked once in each step, with its number. On true the run saves that step and returns.
  std::function<bool(std::int64_t)> should_stop = [](std::int64_t) { return false; };
  /// Called on the main rank when the folder has something new to show.
  std::function<void()> on_publish = [] {};
};

/// Trains any Trainable into a run folder, with progress on stderr. Every rank holds the same state and takes
/// the same turns:
///
///     group.main_first([&] {
///       if (group.is_main()) folder.claim(resume, first_checkpoint_step);
///       trainer.prepare(folder.newest_checkpoint());
///     });
///     const Result result = trainer.train();
class Trainer {
 public:
  Trainer(State& state, RunFolder& folder, TrainerOptions options, const distributed::Group& group)
      : state_(state), folder_(folder), options_(std::move(options)), group_(group) {}
  /// Waits for a save in the background, which may still be asking the model for its stages.
  ~Trainer() { folder_.finish_quietly(); }

  /// Goes on from `checkpoint`, if there is one, and runs the preflight. It needs no other rank.
  void prepare(const std::optional<ops::StateDict>& checkpoint);
  Result train();
  /// Writes a checkpoint of the state as it is, in the background.
  void save();

 private:
  /// Trains until the last step, a request to stop, or a divergence, whose cause it then gives as the
  /// diagnosis.
  Result train_until_stopped();
  bool is_due(std::int64_t step, std::int64_t every_steps) const {
    return step % every_steps == 0 || step == options_.steps;
  }
  std::uint64_t data_seed() const;

  void record(const StepReport& report);
  /// Whether the weights may be validated and saved: a rollback must find a checkpoint from before a fault.
  bool can_keep(const StepQueue& queue, bool is_last) const;
  /// Keeps the best model. Gives the reason for giving up, if there is one; on ranks other than the main one,
  /// that text is empty.
  std::optional<std::string> validate();
  void recover_best_cost();
  void roll_back(const std::string& fault);
  Result result(StopReason reason, std::string diagnosis = {}) const;

  State& state_;
  RunFolder& folder_;
  TrainerOptions options_;
  const distributed::Group& group_;
  std::optional<Monitor> monitor_;         // On the main rank.
  std::optional<ops::StateDict> initial_;  // What a rollback returns to before the first checkpoint.
  bool failure_saved_ = false;
};

}  // namespace tacodca::train
