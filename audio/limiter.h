#pragma once

#include <vector>

namespace tacodca::audio {

/// Turns the sound down around each sample that passes `ceiling`, so that the wave keeps its shape where
/// clipping would flatten it. Sound that stays under the ceiling is not changed.
std::vector<float> limit_peaks(std::vector<float> samples, float ceiling = 1);

}  // namespace tacodca::audio
