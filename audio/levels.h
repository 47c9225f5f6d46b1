#pragma once

#include <cstddef>
#include <vector>

#include "audio/wave.h"

namespace tacodca::audio {

/// A clip's level in dBFS, in frames of 10 ms. The last frame also takes the samples left over.
struct Levels {
  std::size_t frame_samples = 0;
  std::vector<float> wide_db;  ///< All but a constant offset and rumble.
  std::vector<float> high_db;  ///< The band of "s" and "f".
  double high_share = 0;       ///< The part of white noise that falls in that band.
};

Levels measure_levels(const Wave& wave);

}  // namespace tacodca::audio
