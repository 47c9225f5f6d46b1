#pragma once

#include <cstdint>

namespace tacodca::amp {

/// Keeps FP16 gradients as large as they can be without overflowing: halved at an overflow, and doubled
/// after kGrowthSteps without one.
struct LossScaler {
  static constexpr double kInitial = 65536;
  /// Gradients that overflow unscaled are a fault, not a matter of scale.
  static constexpr double kFloor = 1;
  static constexpr double kCeiling = 1 << 24;
  static constexpr std::int64_t kGrowthSteps = 2000;

  double scale = kInitial;
  std::int64_t clean_steps = 0;
};

}  // namespace tacodca::amp
