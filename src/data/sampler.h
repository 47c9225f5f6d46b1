#pragma once

#include <cstdint>
#include <vector>

#include "config/recipe.h"

namespace tacodca::data {

/// Chooses the clips of each step, as a pure function of the settings, the key and the step.
/// Each stage begins a new epoch. An epoch is shuffled, and each of its batches holds clips of like length.
class Sampler {
 public:
  /// `frames` has the length of each clip.
  Sampler(std::vector<int> frames, config::TrainSettings train, std::uint64_t key);

  /// Indices of the clips for the step that follows `steps_done` steps.
  const std::vector<int>& batch(std::int64_t steps_done);

 private:
  void begin_epoch(std::int64_t first_step);

  std::vector<int> frames_;
  config::TrainSettings train_;
  std::uint64_t key_;
  int stage_ = -1;
  std::int64_t first_step_ = 0;  // The first step of the epoch in batches_.
  std::vector<std::vector<int>> batches_;
};

}  // namespace tacodca::data
