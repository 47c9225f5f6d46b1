#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace tacodca::train {

/// One line of metrics.jsonl.
struct StepReport {
  std::int64_t step = 0;
  int r = 0;
  int batch_size = 0;  ///< The stage's.
  int clips = 0;       ///< Fewer than that in a small corpus, or under a cap on frames.
  std::int64_t frames = 0;
  double learning_rate = 0;
  double mel_loss = 0;
  double stop_loss = 0;
  double alignment_loss = 0;
  double loss_scale = 1;
  double grad_norm = 0;                                      ///< Unscaled, before clipping.
  std::vector<std::pair<std::string, double>> module_norms;  ///< The same by module, in forward order.

  std::string skip_reason;  ///< Empty when the weights were updated.
  std::string non_finite;   ///< Where the first value that is not finite arose, unless that was routine.

  double loss() const { return mel_loss + stop_loss + alignment_loss; }
  bool skipped() const { return !skip_reason.empty(); }
};

std::string to_json(const StepReport& report);

}  // namespace tacodca::train
