#pragma once

#include <cstddef>
#include <vector>

#include "audio/wave.h"

namespace tacodca::audio {

/// A clip's level in dBFS, in frames of 10 ms. The last frame also takes the samples left over.
struct Levels {
  std::size_t frame_samples = 0;
  std::vector<float> wide_db;  ///< The whole band, without a constant offset or rumble.
  std::vector<float> high_db;  ///< The high band, where "s" and "f" lie.
  double high_share = 0;       ///< The part of white noise that falls in that band.
};

Levels measure_levels(const Wave& wave);

}  // namespace tacodca::audio
