#pragma once

#include <functional>
#include <future>
#include <optional>

#include "io/run_layout.h"
#include "ops/state_dict.h"
#include "train/run_lock.h"

namespace tacodca::train {

/// A run's folder, and the checkpoints in it. Only the main rank locks and writes.
class RunFolder {
 public:
  explicit RunFolder(std::filesystem::path folder) : layout_{std::move(folder)} {}

  const io::RunLayout& layout() const { return layout_; }

  /// Takes the lock. Throws io::InputError where training would lose work: the folder holds a run and
  /// `resume` is not asked for, or its checkpoints have been deleted. A run that does not say whether it ever
  /// saved is judged by `first_checkpoint_step`.
  void claim(bool resume, std::int64_t first_checkpoint_step);

  /// Writes in the background. Only after that succeeds does it remove all but the last `keep`, and the last
  /// of each stage.
  void save(ops::StateDict checkpoint, int keep, std::function<int(std::int64_t)> stage_at);
  /// Waits for the save in the background, and rethrows its error.
  void wait();
  /// Rethrows the error of a save that has ended, and does not wait for one that has not.
  void check();
  void finish_quietly() const {
    if (saving_.valid()) saving_.wait();
  }

  /// The newest checkpoint that can be read; nothing if there is none at all. A damaged file is named on
  /// stderr and, once an older one has been read, renamed to end in ".damaged". If all are damaged, that is
  /// an error.
  std::optional<ops::StateDict> newest_checkpoint();

 private:
  io::RunLayout layout_;
  std::optional<RunLock> lock_;
  std::future<void> saving_;
};

}  // namespace tacodca::train
