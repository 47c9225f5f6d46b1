#pragma once

// The two sources of a source-filter vocoder. Both have a flat spectrum and a power of 1.

#include <cstdint>
#include <span>

namespace tacodca::audio {

/// Band-limited pulses with no DC, one for each period of the pitch.
class PulseTrain {
 public:
  /// `phase` is in periods; a pulse lies at each whole number.
  explicit PulseTrain(int sample_rate, double phase = 0) : sample_rate_(sample_rate), phase_(phase) {}

  /// The next samples, one for each positive pitch in `hz`. They may be asked for in any portions.
  void generate(std::span<const float> hz, std::span<float> samples);

 private:
  int sample_rate_;
  double phase_;
};

/// The samples from `first` on of the endless white noise that `seed` names.
void white_noise(std::uint64_t seed, std::int64_t first, std::span<float> samples);

}  // namespace tacodca::audio
