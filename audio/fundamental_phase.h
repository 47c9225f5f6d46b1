#pragma once

#include <vector>

#include "audio/pitch.h"

namespace tacodca::audio {

/// The phase of a recording's fundamental, in periods. It is a whole number where that harmonic peaks, and
/// grows smoothly through what is not voiced.
class FundamentalPhase {
 public:
  FundamentalPhase() = default;
  FundamentalPhase(const Wave& wave, const PitchTrack& pitch);

  /// The phase at any time, interpolated, and extrapolated beyond the ends. It always grows.
  double at(double seconds) const;

 private:
  std::vector<double> periods_;  // The phase at each step of the pitch track, and at one more.
};

}  // namespace tacodca::audio
