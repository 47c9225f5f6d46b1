#pragma once

// What the program and the Python package share before a run and after it.

#include <nlohmann/json.hpp>

#include "config/stored.h"
#include "io/run_layout.h"
#include "tasks/train.h"

namespace tacodca::tasks {

/// Of the run that goes on, or else of the model that it starts from.
inline std::optional<config::Recipe> trained_recipe(const std::filesystem::path& folder, bool resume,
                                                    const std::filesystem::path& from) {
  std::vector<io::CheckpointFile> files =
      resume ? io::RunLayout{folder}.checkpoints() : std::vector<io::CheckpointFile>();
  for (; !files.empty(); files.pop_back()) {
    if (auto recipe = config::recipe_in(files.back().path)) return recipe;
  }
  return from.empty() ? std::nullopt : config::recipe_in(io::model_file(from));
}

inline const char* status_of(const TrainResult& result) {
  if (result.stop_reason == train::StopReason::kFinished) return "finished";
  if (result.stop_reason == train::StopReason::kStopped) return "stopped";
  return result.stop_reason == train::StopReason::kDiverged ? "diverged" : "not aligning";
}

inline nlohmann::ordered_json to_json(const TrainResult& result) {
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
