#pragma once

#include "audio/wave.h"

namespace tacodca::audio {

/// The same sound at another rate (soxr's HQ filter, as in librosa), its length rounded up.
Wave resample(Wave wave, int sample_rate);

}  // namespace tacodca::audio
