#pragma once

#include <vector>

#include "ops/torch.h"

namespace tacodca::model {

/// The distance between the mel spectra of two sounds, over windows of about 8, 32 and 64 ms: the short ones
/// see onsets, and the long ones harmonics. It is the mean absolute difference of the log magnitudes, plus
/// the relative one of their square roots, which gives the loud parts more weight.
class SpectralLoss {
 public:
  SpectralLoss(int sample_rate, at::Device device);

  /// Both are [batch, samples]. Returns a scalar.
  Tensor operator()(const Tensor& sound, const Tensor& target) const;

 private:
  struct Resolution {
    Tensor window;
    Tensor filterbank;  // [2 * bins, bands], for the squares of the real and imaginary parts.

    Tensor log_power(const Tensor& sound) const;
  };
  std::vector<Resolution> resolutions_;
};

}  // namespace tacodca::model
