#pragma once

// The two sources of a source-filter vocoder. Both have a flat spectrum and a power of 1.

#include <cstdint>
#include <span>

namespace tacodca::audio {

/// Band-limited pulses with no DC, one for each period of the pitch.
class PulseTrain {
 public:
  /// `phase` is in periods; a pulse lies at each whole number.
  explicit PulseTrain(int sample_rate, double phase = 0);

  /// Writes the next samples, one for each pitch in `hz`, which must be positive. Chunks of any size give the
  /// same sound.
  void generate(std::span<const float> hz, std::span<float> samples);

 private:
  int sample_rate_;
  std::uint64_t phase_;  // A period is 2^64, so the sum wraps by itself.
};

/// Each seed names an endless white noise. Writes its samples from index `first` on.
void white_noise(std::uint64_t seed, std::int64_t first, std::span<float> samples);

}  // namespace tacodca::audio
