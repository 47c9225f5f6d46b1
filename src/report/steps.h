#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "report/curve.h"

namespace tacodca::report {

struct Stage {
  std::int64_t first_step;
  int r;
  int batch_size;
};

/// What metrics.jsonl says, thinned.
struct StepHistory {
  std::int64_t last_step = 0;
  Curve loss;
  Curve grad_norm;
  Curve loss_scale;
  Curve learning_rate;
  Curve skipped;  ///< A 1 at each skipped step.
  std::vector<Stage> stages;
};

/// Passes over damaged lines.
StepHistory read_steps(const std::filesystem::path& metrics);

}  // namespace tacodca::report
