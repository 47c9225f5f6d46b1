#pragma once

// The acoustic model of a forced aligner: Gaussians over mel cepstra, all with one covariance.

#include <array>
#include <span>
#include <vector>

#include "tacodca/audio.h"

namespace tacodca::audio {

/// Thirteen mel cepstra, each followed by its slope.
inline constexpr int kCepstralFeatures = 26;
using FeatureVector = std::array<double, kCepstralFeatures>;

/// The features of the frames [first, end): [end - first, kCepstralFeatures].
std::vector<float> cepstral_features(const Spectrogram& mel, int first, int end);

struct FrameSum {
  FeatureVector sum{};
  double count = 0;

  void add(const float* frame);
  /// The mean of the frames, shrunk towards `parent`: the fewer frames, the further.
  FeatureVector mean(const FeatureVector& parent) const;
};

class SharedCovariance {
 public:
  void add(const float* frame, const FeatureVector& mean);

  /// With one covariance, the Gaussians' log-likelihoods differ only by a linear function of the frame.
  /// Returns its weights, [kCepstralFeatures + 1, means], whose last row is the bias.
  std::vector<float> discriminant(std::span<const FeatureVector> means) const;

 private:
  std::array<FeatureVector, kCepstralFeatures> scatter_{};
  double frames_ = 0;
};

/// Log-likelihoods less that of the best Gaussian, so that frames of every kind weigh alike: [frames, means].
std::vector<float> score_frames(std::span<const float> features, std::span<const float> discriminant);

}  // namespace tacodca::audio
