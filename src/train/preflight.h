#pragma once

// Trials before the first step. They change no weight, and report on stderr.

#include "train/state.h"

namespace tacodca::train {

/// On a GPU, compares the fused kernels with the reference, and turns to the reference if they disagree.
/// Warns if they could not be compared.
void check_fused_kernels(State& state, Batch first_batch);

/// Runs the largest batch of each coming stage, and splits one that does not fit into micro-batches.
/// Throws io::InputError if one clip alone does not.
void probe_memory(State& state, int ranks);

/// Validates and saves to `trial`, and keeps neither, so that they cannot fail for the first time days later.
void dry_run(const State& state, const std::filesystem::path& trial);

}  // namespace tacodca::train
