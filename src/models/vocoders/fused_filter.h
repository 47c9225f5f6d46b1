#pragma once

#include "ops/execution_context.h"

namespace tacodca::model {

/// What a filter works on. The gains and the phase have a row for each subframe, and get gradients.
struct FilterOperands {
  Tensor pulses;  ///< [batch, frames, the windows' length], as is `noise`.
  Tensor noise;
  Tensor pulse_gain;  ///< At the envelope's points, as is `noise_gain`.
  Tensor noise_gain;
  Tensor phase;  ///< At the FFT's bins, in radians.
};

/// MixedExcitation's filter on the CPU. It takes each frame from its sources to its sound in one pass, so no
/// spectrum leaves the cache, and the backward pass computes them again.
struct FusedFilter {
  /// `subframe_windows` is [subframes, length]. The gains are given at `point_hz`.
  FusedFilter(Tensor subframe_windows, const Tensor& point_hz, const Tensor& bin_hz);

  /// Returns each frame's sound, [batch * frames, the FFT's size].
  Tensor operator()(const FilterOperands& operands, const ops::ExecutionContext& context) const;

  Tensor windows;
  Tensor first_bins;  ///< These two are as kernels::SubframeFilter describes them.
  Tensor fractions;
};

}  // namespace tacodca::model
