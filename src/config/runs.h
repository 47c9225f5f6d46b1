#pragma once

// The recipes of run folders.

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "config/recipe.h"
#include "io/run_layout.h"

namespace tacodca::config {

/// The recipe in the newest checkpoint that can be read.
std::optional<Recipe> recipe_in_checkpoints(const io::RunLayout& run);

/// That recipe, or else the one in recipe.toml, which older runs lack.
std::optional<Recipe> recipe_of_run(const io::RunLayout& run);

/// A row for each key on which the runs do not all agree: the key, and then each run's value as a recipe
/// would write it. The values of a run whose recipe cannot be read are empty. Nothing if under two can be
/// read.
std::optional<std::vector<std::vector<std::string>>> differing_keys(
    std::span<const std::filesystem::path> runs);

}  // namespace tacodca::config
