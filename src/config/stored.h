#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <optional>
#include "config/recipe.h"

namespace tacodca::config {

/// A flat object of "section.key": value, with "version". Checkpoints store the recipe this way.
std::string to_json(const Recipe& recipe);

/// Checks the values as those of a recipe file are checked. Missing keys take their defaults, so that stored
/// files keep opening when keys are added. Throws io::InputError.
Recipe recipe_from_json(std::string_view json);

/// The recipe in a voice or checkpoint. Nothing if that cannot be read, which loading it will explain.
std::optional<Recipe> recipe_in(const std::filesystem::path& model_file);

struct Difference {
  std::string key;  ///< "section.key".
  std::string before;
  std::string after;  ///< Both as they would be written in a recipe.
};

std::vector<Difference> differences(const Recipe& before, const Recipe& after);

}  // namespace tacodca::config
