#include "config/schedule.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <stdexcept>

#include "io/builtin.h"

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

std::int64_t vocoder_steps(const Recipe& recipe) {
  if (recipe.vocoder.steps >= 0) return recipe.vocoder.steps;
  if (is_trial_run(recipe.train)) return 0;
  // Minutes of speech take the voice few steps, and the vocoder needs more to sound like the speaker.
  return std::min<std::int64_t>((io::is_builtin(recipe.train.from) ? 2 : 1) * recipe.train.steps, 50'000);
}

bool has_postnet_stage(const Recipe& recipe) {
  return recipe.train.postnet_steps > 0 && recipe.model.postnet_layers > 0 &&
         std::ranges::count(recipe.train.freeze, "postnet") == 0;
}

double tempo_at(const TrainSettings& train, std::int64_t steps_done) {
  constexpr double kStepsForAHalving = 50;
  const auto stage = train.gradual.begin() + stage_index_at(train, steps_done);
  if (stage == train.gradual.begin()) return 1;
  const double fall = static_cast<double>(stage[-1].r) / stage->r;
  if (fall <= 1.5) return 1;

  const std::int64_t end =
      stage + 1 == train.gradual.end() ? train.steps : std::min(stage[1].first_step, train.steps);
  const double length =
      std::min(kStepsForAHalving * std::log2(fall), static_cast<double>(end - stage->first_step) / 2);
  const auto taken = static_cast<double>(steps_done + 1 - stage->first_step);
  return taken >= length ? 1 : std::pow(fall, 1 - taken / length);
}

double forced_share(const TrainSettings& train, std::int64_t steps_done) {
  return train.attention_forcing * (1 - static_cast<double>(steps_done) / static_cast<double>(train.steps));
}

bool has_phone_loss(const TrainSettings& train, std::int64_t steps_done) {
  return train.phone_loss > 0 && 5 * steps_done >= 4 * train.steps;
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
