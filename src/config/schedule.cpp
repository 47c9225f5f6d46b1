#include "config/schedule.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <stdexcept>

namespace tacodca::config {
namespace {

const std::vector<Stage>& stages_of(const TrainSettings& train) {
  if (train.gradual.empty()) throw std::logic_error("train.gradual is empty; fill it with default_gradual");
  return train.gradual;
}

}  // namespace

std::vector<Stage> default_gradual(std::int64_t steps, int batch_size) {
  std::vector<Stage> stages{{0, 6, batch_size}};
  for (const Stage stage : {Stage{steps * 15 / 100, 4, batch_size}, Stage{steps * 30 / 100, 2, batch_size}}) {
    if (stage.first_step > stages.back().first_step) stages.push_back(stage);
  }
  return stages;
}

int stage_index_at(const TrainSettings& train, std::int64_t steps_done) {
  const auto& stages = stages_of(train);
  const auto next = std::ranges::upper_bound(stages, steps_done, {}, &Stage::first_step);
  return std::max(0, static_cast<int>(next - stages.begin()) - 1);
}

Stage stage_at(const TrainSettings& train, std::int64_t steps_done) {
  return stages_of(train)[stage_index_at(train, steps_done)];
}

int max_r(const TrainSettings& train) { return std::ranges::max(stages_of(train), {}, &Stage::r).r; }

std::int64_t warmup_steps(const TrainSettings& train) {
  if (train.warmup_steps >= 0) return train.warmup_steps;
  return std::clamp<std::int64_t>(train.steps / 20, 1, 4000);
}

double guided_attention_at(const TrainSettings& train, std::int64_t steps_done) {
  constexpr double kStepsForAHalving = 50;  // Longer, and the pull of the diagonal does harm of its own.
  const int index = stage_index_at(train, steps_done);
  const Stage& stage = train.gradual[index];
  const double excess_pace = index == 0 ? 0 : static_cast<double>(train.gradual[index - 1].r) / stage.r - 1;
  const bool guided = excess_pace > 0.5 &&
                      static_cast<double>(steps_done - stage.first_step) < kStepsForAHalving * excess_pace;
  return train.guided_attention + (guided ? excess_pace : 0);
}

double learning_rate_at(const TrainSettings& train, std::int64_t step) {
  // With no warm-up the peak is the first step.
  const std::int64_t peak = std::max<std::int64_t>(warmup_steps(train), 1);
  if (step <= peak) return train.learning_rate * (static_cast<double>(step) / static_cast<double>(peak));
  if (step >= train.steps) return train.learning_rate * train.final_rate_fraction;
  const double progress = static_cast<double>(step - peak) / static_cast<double>(train.steps - peak);
  const double fallen = 0.5 * (1 - std::cos(std::numbers::pi * progress));
  return train.learning_rate * std::lerp(1.0, train.final_rate_fraction, fallen);
}

}  // namespace tacodca::config
