#pragma once

#include <cstdint>

#include "audio/settings.h"
#include "audio/spectrogram.h"
#include "audio/wave.h"

namespace tacodca::audio {

struct GriffinLimOptions {
  int iterations = 60;
  std::uint64_t seed = 0;  ///< Of the starting phases.
};

/// Sound whose log-mel is close to the one given, by fast Griffin-Lim (with momentum).
/// Returns frames * hop samples, finite whatever the input holds.
Wave griffin_lim(const Spectrogram& log_mel, const MelSettings& settings,
                 const GriffinLimOptions& options = {});

}  // namespace tacodca::audio
