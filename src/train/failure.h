#pragma once

// A step that gave a value that is not finite, kept so that it can be run again.

#include <filesystem>

#include "data/batch.h"
#include "train/step_report.h"

namespace tacodca::train {

struct State;

/// Call it right after the skipped step. The file is a checkpoint from before that step, with the batch.
/// Returns a warning that names the module, the pass and the clips.
std::string save_failure(const std::filesystem::path& path, const State& state, data::Batch batch,
                         const StepReport& report);

struct ReplayOptions {
  std::string precision;  ///< Empty: as it was.
  std::string kernels;
};

/// Takes the saved step again, with the same noise.
StepReport replay_failure(const std::filesystem::path& path, const ReplayOptions& options = {});

}  // namespace tacodca::train
