#pragma once

#include <cmath>
#include <cstdint>

namespace tacodca::amp {

/// Tells a bad step from a run that has diverged. The loss must be positive.
struct DivergenceGuard {
  /// A loss this many times the best running mean is a blow-up, finite or not.
  static constexpr double kBlowUp = 10;
  /// More than the 16 halvings that take the loss scale to its floor.
  static constexpr std::int64_t kPatienceSteps = 25;

  double mean_loss = 0;  ///< Over about the last 50 updates; 0 before the first.
  double best_mean_loss = 0;
  std::int64_t skips_in_a_row = 0;

  bool plausible(double loss) const {
    return std::isfinite(loss) && (best_mean_loss == 0 || loss <= kBlowUp * best_mean_loss);
  }
  bool diverged() const { return skips_in_a_row >= kPatienceSteps; }

  /// Call it when the task changes, and a jump in the loss would be no fault.
  void reset() { mean_loss = best_mean_loss = 0; }
  /// The older name.
  void expect_other_losses() { reset(); }
};

}  // namespace tacodca::amp
