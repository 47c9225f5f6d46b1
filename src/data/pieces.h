#pragma once

#include "config/recipe.h"
#include "data/dataset.h"

namespace tacodca::data {

/// If audio.trim_to_words is set, replaces each clip by the stretches of it that hold its words, by a forced
/// alignment. What comes before and after them goes, a clip is cut at its long pauses, and a pause that the
/// transcript does not mark gets a comma or a full stop. Returns a line on what changed, or nothing.
std::string trim_to_words(Dataset& dataset, const config::Recipe& recipe, int threads);

}  // namespace tacodca::data
