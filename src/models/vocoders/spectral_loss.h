#pragma once

#include <vector>

#include "ops/torch.h"

namespace tacodca::model {

/// Scalars, which are 0 for the same sound.
struct SpectralDistances {
  /// Between mel spectra: the mean absolute difference of the log magnitudes, plus the relative one of their
  /// square roots, which gives the loud parts more weight.
  Tensor magnitude;
  /// One minus the mean cosine of the difference in phase, under 4.4 kHz and weighted towards loud bins.
  /// It means something only if the two sounds' periods are aligned.
  Tensor phase;
};

/// Compares two sounds over windows of about 8, 32 and 64 ms: the short ones see onsets, and the long ones
/// harmonics. Phase is compared over the middle one.
class SpectralLoss {
 public:
  SpectralLoss(int sample_rate, at::Device device);

  /// Both are [batch, samples].
  SpectralDistances operator()(const Tensor& sound, const Tensor& target) const;

 private:
  struct Resolution {
    Tensor window;
    Tensor filterbank;  // [2 * bins, bands], for the squares of the real and imaginary parts.

    /// Returns [batch, frames, bins, real and imaginary].
    Tensor stft(const Tensor& sound) const;
    Tensor magnitude_distance(const Tensor& heard, const Tensor& wanted) const;
  };
  std::vector<Resolution> resolutions_;
  std::int64_t phase_bins_;
};

}  // namespace tacodca::model
