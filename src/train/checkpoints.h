#pragma once

#include <future>
#include <optional>

#include "io/run_layout.h"
#include "train/state.h"

namespace tacodca::train {

/// The checkpoints of one run.
class Checkpoints {
 public:
  explicit Checkpoints(io::RunLayout run) : run_(std::move(run)) {}

  /// Writes in the background. Only after that succeeds does it remove all but the last
  /// train.keep_checkpoints and the last of each stage.
  void save(const State& state);
  /// Throws what a failed save threw.
  void wait();

  /// The newest that can be read; nothing if there is none at all. A damaged file is named on stderr and,
  /// once an older one has loaded, renamed to end in ".damaged". If all are damaged, that is an error.
  std::optional<State> load_newest();

 private:
  io::RunLayout run_;
  std::future<void> saving_;
};

}  // namespace tacodca::train
