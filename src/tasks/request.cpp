#include "tasks/request.h"

#include "check/plan.h"
#include "config/runs.h"
#include "io/run_layout.h"
#include "models/shared_voice.h"
#include "models/voice.h"

namespace tacodca::tasks {
namespace {

/// A run that ended before its first checkpoint may still have a best voice.
std::optional<config::Recipe> stored_recipe(const io::RunLayout& run) {
  if (auto recipe = config::recipe_in_checkpoints(run)) return recipe;
  return std::filesystem::exists(run.best_voice()) ? model::recipe_of(run.best_voice()) : std::nullopt;
}

}  // namespace

config::Recipe recipe_for_run(const std::filesystem::path& file, std::vector<std::string> overrides,
                              const TrainOptions& options, std::string& account) {
  const io::RunLayout run{options.folder};
  if (options.vocoder_only) {
    const bool has_its_voice = options.from.empty() || (options.resume && run.holds_a_run());
    const model::Voice voice = model::load_voice(has_its_voice ? run.folder : options.from);
    corpus::Plan plan = corpus::plan_for_voice(file, overrides, voice.recipe, voice.frontend);
    if (voice.recipe.vocoder.steps == 0) plan.choose("vocoder.steps", {std::int64_t{-1}}, "");
    return plan.recipe();
  }
  if (const auto stored = options.resume ? stored_recipe(run) : std::nullopt)
    return corpus::plan_resume(file, overrides, *stored).recipe();
  if (!options.from.empty()) overrides.push_back("train.from=" + config::to_toml({options.from.string()}));
  const corpus::Plan plan = corpus::plan_run(file, overrides, options.threads);
  account = plan.describe();
  return plan.recipe();
}

const char* status_of(const TrainResult& result) {
  if (result.is_unfit) return "not fit to use";
  if (result.stop_reason == train::StopReason::kFinished) return "finished";
  if (result.stop_reason == train::StopReason::kStopped) return "stopped";
  return result.stop_reason == train::StopReason::kDiverged ? "diverged" : "not aligning";
}

nlohmann::ordered_json to_json(const TrainResult& result) {
  using Json = nlohmann::ordered_json;
  Json vocoder;
  if (result.vocoder) {
    vocoder = {{"step", result.vocoder->step},
               {"skipped_steps", result.vocoder->skipped_steps},
               {"rollbacks", result.vocoder->rollbacks},
               {"in_use", result.vocoder->in_use}};
  }
  return {{"status", status_of(result)},
          {"step", result.step},
          {"skipped_steps", result.skipped_steps},
          {"rollbacks", result.rollbacks},
          {"precision", result.precision},
          {"device", result.device},
          {"kernels", result.kernels},
          {"diagnosis", result.diagnosis},
          {"scores", result.scores ? Json::parse(eval::to_json(*result.scores)) : Json()},
          {"vocoder", vocoder}};
}

}  // namespace tacodca::tasks
