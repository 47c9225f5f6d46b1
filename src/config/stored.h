#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "config/recipe.h"

namespace tacodca::config {

/// A flat object of "section.key": value, with "version". Checkpoints store the recipe this way.
std::string to_json(const Recipe& recipe);

/// Checks values as `load_recipe` does. Missing keys take their defaults, so that stored files keep opening
/// when keys are added. Throws io::InputError.
Recipe recipe_from_json(std::string_view json);

struct Difference {
  std::string key;  ///< "section.key".
  std::string before;
  std::string after;  ///< Both as they would be written in a recipe.
};

std::vector<Difference> differences(const Recipe& before, const Recipe& after);

}  // namespace tacodca::config
