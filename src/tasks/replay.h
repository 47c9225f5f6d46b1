#pragma once

#include <filesystem>

#include "train/step_report.h"

namespace tacodca::tasks {

struct ReplayOptions {
  std::string precision;  ///< Empty: as it was.
  std::string kernels;
  std::string device = "cpu";
};

/// Takes the step in a file of a run's failures/ folder again, with the same dropout.
train::StepReport replay_failure(const std::filesystem::path& path, const ReplayOptions& options = {});

}  // namespace tacodca::tasks
