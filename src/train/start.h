#pragma once

// The checks that come before the first step.

#include "io/run_layout.h"
#include "train/state.h"

namespace tacodca::train {

/// Describes how `recipe` differs from the one a checkpoint was trained with, a line for each key.
/// Throws io::InputError for a change that the trained weights cannot follow.
std::string check_recipe_change(const model::Voice& trained, const config::Recipe& recipe);

/// Runs an evaluation and a save, and changes nothing, so that neither can fail for the first time days
/// later.
void rehearse(const State& state, const data::Dataset& dataset, const io::RunLayout& run);

/// A line that names the size, the device, the precision and the kernels.
std::string describe_setup(const State& state, int ranks);

}  // namespace tacodca::train
