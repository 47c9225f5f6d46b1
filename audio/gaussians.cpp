#include "audio/gaussians.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

namespace tacodca::audio {
namespace {

constexpr int kDimensions = kCepstralFeatures;
/// Neighbouring frames are far from independent, so each counts for less.
constexpr double kFrameWeight = 0.4;
/// No one frame counts for more than this against a state.
constexpr float kWorstScore = -5;
constexpr double kPriorFrames = 12;

using Matrix = std::array<FeatureVector, kDimensions>;

/// By Gauss-Jordan elimination, which needs no pivots for a covariance.
Matrix inverse(Matrix matrix) {
  for (int pivot = 0; pivot < kDimensions; ++pivot) {
    const double scale = 1 / std::exchange(matrix[pivot][pivot], 1);
    for (double& value : matrix[pivot]) value *= scale;
    for (int row = 0; row < kDimensions; ++row) {
      if (row == pivot) continue;
      const double factor = std::exchange(matrix[row][pivot], 0);
      for (int at = 0; at < kDimensions; ++at) matrix[row][at] -= factor * matrix[pivot][at];
    }
  }
  return matrix;
}

}  // namespace

std::vector<float> cepstral_features(const Spectrogram& mel, int first, int end) {
  std::vector<float> features(static_cast<std::size_t>(end - first) * kDimensions);
  std::vector<float> cosines(mel.bands);
  std::vector<float> cepstra(end - first + 2);  // With a frame more on each side.
  for (int order = 0; order < kDimensions / 2; ++order) {
    for (int band = 0; band < mel.bands; ++band)
      cosines[band] =
          static_cast<float>(std::cos(std::numbers::pi * order * (band + 0.5) / mel.bands) / mel.bands);
    for (int at = 0; at < std::ssize(cepstra); ++at) {
      cepstra[at] = std::inner_product(cosines.begin(), cosines.end(),
                                       mel.frame(std::clamp(first + at - 1, 0, mel.frames - 1)), 0.0F);
    }
    for (int frame = 0; frame < end - first; ++frame) {
      features[frame * kDimensions + 2 * order] = cepstra[frame + 1];
      features[frame * kDimensions + 2 * order + 1] = cepstra[frame + 2] - cepstra[frame];
    }
  }
  return features;
}

void FrameSum::add(const float* frame) {
  for (int at = 0; at < kDimensions; ++at) sum[at] += frame[at];
  ++count;
}

FeatureVector FrameSum::mean(const FeatureVector& parent) const {
  FeatureVector mean{};
  for (int at = 0; at < kDimensions; ++at)
    mean[at] = (sum[at] + kPriorFrames * parent[at]) / (count + kPriorFrames);
  return mean;
}

void SharedCovariance::add(const float* frame, const FeatureVector& mean) {
  FeatureVector offset = mean;
  for (int at = 0; at < kDimensions; ++at) offset[at] -= frame[at];
  for (int row = 0; row < kDimensions; ++row) {
    for (int at = 0; at < kDimensions; ++at) scatter_[row][at] += offset[row] * offset[at];
  }
  ++frames_;
}

std::vector<float> SharedCovariance::discriminant(std::span<const FeatureVector> means) const {
  Matrix scatter = scatter_;
  for (int at = 0; at < kDimensions; ++at) scatter[at][at] += 0.01 * scatter[at][at] + 1e-3;
  const Matrix precision = inverse(scatter);
  const std::size_t columns = means.size();
  std::vector<float> weights((kDimensions + 1) * columns);
  for (std::size_t column = 0; column < columns; ++column) {
    for (int row = 0; row < kDimensions; ++row) {
      double weight = 0;
      for (int at = 0; at < kDimensions; ++at)
        weight += kFrameWeight * frames_ * precision[row][at] * means[column][at];
      weights[row * columns + column] = static_cast<float>(weight);
      weights[kDimensions * columns + column] -= static_cast<float>(weight * means[column][row] / 2);
    }
  }
  return weights;
}

std::vector<float> score_frames(std::span<const float> features, std::span<const float> discriminant) {
  const std::size_t frames = features.size() / kDimensions;
  const std::size_t columns = discriminant.size() / (kDimensions + 1);
  std::vector<float> scores(frames * columns);
  for (std::size_t frame = 0; frame < frames; ++frame) {
    float* const row = &scores[frame * columns];
    std::copy_n(&discriminant[kDimensions * columns], columns, row);
    for (int at = 0; at < kDimensions; ++at) {
      const float feature = features[frame * kDimensions + at];
      const float* const weights = &discriminant[at * columns];
      for (std::size_t column = 0; column < columns; ++column) row[column] += feature * weights[column];
    }
    const float best = *std::max_element(row, row + columns);
    for (std::size_t column = 0; column < columns; ++column)
      row[column] = std::max(row[column] - best, kWorstScore);
  }
  return scores;
}

}  // namespace tacodca::audio
