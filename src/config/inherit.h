#pragma once

#include <optional>
#include <span>
#include <vector>

#include "config/recipe.h"
#include "config/value.h"

namespace tacodca::config {

/// `named`, after the settings that it takes from `trained` (a run that goes on, or the model of --from), or
/// else from the model of train.from. If builtin:en cannot have the named settings, train.from is cleared,
/// with a notice.
std::vector<Assignment> with_inherited(std::vector<Assignment> named, std::optional<Recipe> trained);

/// The first mel or model setting that makes the weights of builtin:en useless to a recipe, as "key = value".
std::optional<std::string> clash_with_base_voice(std::span<const Assignment> named);

}  // namespace tacodca::config
