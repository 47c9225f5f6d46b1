#pragma once

#include "audio/wave.h"

namespace tacodca::audio {

/// What a recording holds beside speech, in dB against the level of its speech.
struct NoiseLevels {
  static constexpr double kNone = -100;

  double noise_db = kNone;   ///< Steady noise, such as hiss or a fan, without hum and rumble.
  double hum_db = kNone;     ///< Tones at multiples of 50 or 60 Hz.
  double rumble_db = kNone;  ///< Other sound below any voice's pitch.
};

/// One clip's pauses can mislead, so judge a corpus by many of its clips.
NoiseLevels measure_noise(const Wave& wave);

/// A fourth-order Butterworth filter, run both ways so that it keeps the shape of the pitch pulses.
Wave high_pass(Wave wave, double hz);

/// Notches out mains hum, and lowers steady noise with a Wiener filter. Both are estimated from the clip.
Wave denoise(Wave wave);

}  // namespace tacodca::audio
