#pragma once

// Trials that fit a run to its machine before the first step. They change no weight, and speak on stderr.

#include "train/state.h"

namespace tacodca::train {

/// On a GPU, compares the fused path with the reference, and turns to the reference if they disagree.
void check_fused_path(State& state, data::Batch first_batch);

/// Runs this rank's share of the longest clips at each coming stage, and splits a batch that does not fit.
/// Throws io::InputError if one clip alone does not.
void fit_in_memory(State& state, const data::Dataset& dataset, int ranks);

}  // namespace tacodca::train
