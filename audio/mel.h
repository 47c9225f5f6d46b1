#pragma once

#include <span>
#include <vector>

#include "audio/settings.h"
#include "audio/stft.h"

namespace tacodca::audio {

/// Throws std::invalid_argument, naming the field, for settings that cannot work.
void validate(const MelSettings& settings);

/// Returns bands + 2 frequencies. Band i rises from the i-th, peaks at the next, and ends at the one after.
std::vector<double> band_corners_hz(const MelSettings& settings);

/// Triangles on Slaney's mel scale, each of unit area.
class MelFilterbank {
 public:
  explicit MelFilterbank(const MelSettings& settings);

  /// Sums `magnitudes` [fft_size / 2 + 1] into `mel` [bands].
  void apply(std::span<const float> magnitudes, std::span<float> mel) const;
  /// The transpose, which spreads `mel` [bands] over `magnitudes` [fft_size / 2 + 1].
  void apply_transposed(std::span<const float> mel, std::span<float> magnitudes) const;

 private:
  struct Band {
    int first_bin;
    std::vector<float> weights;
  };
  std::vector<Band> bands_;
};

}  // namespace tacodca::audio
