#pragma once

// People pass on an exported voice and a run's best one, so neither names a file of its maker's.

#include <filesystem>
#include <optional>

#include "config/recipe.h"

namespace tacodca::ops {
struct StateDict;
}

namespace tacodca::model {

struct Voice;

/// to_file() without the corpus's path, or any other.
ops::StateDict to_shared_file(const Voice& voice);

/// The recipe of a MODEL. A best voice that still lies in its run takes the paths back from the run's other
/// files. Nothing if it cannot be read, which loading the model will explain.
std::optional<config::Recipe> recipe_of(const std::filesystem::path& model);

}  // namespace tacodca::model
