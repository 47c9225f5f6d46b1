#pragma once

#include "train/state.h"

namespace tacodca::train {

/// Keeps a step that gave a value that is not finite, so that it can be run again. Call it right after the
/// step: the file is a checkpoint from before it, with the batch of all ranks.
/// Returns a warning that names the module, the pass and the clips.
std::string save_failure(const std::filesystem::path& path, const State& state, const Batch& batch,
                         const StepReport& report);

}  // namespace tacodca::train
