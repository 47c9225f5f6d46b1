#pragma once

#include "ops/execution_context.h"

namespace tacodca::model {

/// Each is [frames * subframes, bins].
struct SubframeSpectra {
  Tensor pulses;  ///< Complex, as is `noise`. Neither gets a gradient.
  Tensor noise;
  Tensor pulse_gain;
  Tensor noise_gain;
  Tensor phase;  ///< The filter's, in radians.
};

/// Mixes the two sources, turns them by the phase, and adds up each frame's subframes.
/// Returns [frames, bins], complex.
Tensor filter_spectra(const SubframeSpectra& spectra, int subframes, const ops::ExecutionContext& context);

}  // namespace tacodca::model
