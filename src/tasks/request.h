#pragma once

// What the program and the Python package share before a run and after it.

#include <nlohmann/json.hpp>

#include "tasks/train.h"

namespace tacodca::tasks {

/// The whole recipe of a run, from a recipe file and its overrides. A run that goes on keeps the values that
/// it began with, and a new one gets the defaults that suit its corpus. `account` receives lines on those.
config::Recipe recipe_for_run(const std::filesystem::path& file, std::vector<std::string> overrides,
                              const TrainOptions& options, std::string& account);

const char* status_of(const TrainResult& result);
nlohmann::ordered_json to_json(const TrainResult& result);

}  // namespace tacodca::tasks
