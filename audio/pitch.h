#pragma once

#include <vector>

#include "audio/wave.h"

namespace tacodca::audio {

inline constexpr double kMinPitchHz = 50;
inline constexpr double kMaxPitchHz = 800;
inline constexpr double kMiddleOctave = 7.3;  ///< log2 of 158 Hz, between men's voices and women's.
inline constexpr double kPitchStepSeconds = 0.005;

/// The fundamental frequency (F0) of a clip. Value i is for the time i * kPitchStepSeconds.
struct PitchTrack {
  std::vector<float> hz;     ///< Never zero: it is interpolated where the clip is not voiced.
  std::vector<bool> voiced;  ///< As long as `hz`.

  /// The pitch at any time: interpolated, and constant beyond the ends.
  float hz_at(double seconds) const;
  bool voiced_at(double seconds) const;
  /// At the centre of each of a mel's frames.
  std::vector<Pitch> by_frame(int frames, const MelSettings& settings) const;
};

/// Peaks of the normalised cross-correlation, joined by a Viterbi search as in RAPT (Talkin 1995), and then
/// refined by the instantaneous frequency of the low harmonics. The level does not matter.
PitchTrack track_pitch(Wave wave);

}  // namespace tacodca::audio
