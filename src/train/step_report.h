#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace tacodca::train {

using NamedValues = std::vector<std::pair<std::string, double>>;

/// One line of metrics.jsonl.
struct StepReport {
  std::int64_t step = 0;
  NamedValues schedule;
  int clips = 0;  ///< Counted over all ranks.
  std::int64_t frames = 0;
  double learning_rate = 0;  ///< The rate of the first parameter group.
  NamedValues losses;
  double loss_scale = 1;
  double grad_norm = 0;      ///< The norm of all gradients, unscaled and before clipping.
  NamedValues module_norms;  ///< The same by module, in forward order.

  std::string skip_reason;  ///< Empty when the weights were updated.
  std::string non_finite;   ///< Where the first value that is not finite arose, unless that was routine.
  /// A step queued behind this one has changed nothing, and must be queued again.
  bool cancels_next = false;

  double loss() const;
  bool skipped() const { return !skip_reason.empty(); }
};

std::string to_json(const StepReport& report);

}  // namespace tacodca::train
