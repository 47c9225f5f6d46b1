#include "corpus/segment/letter_model.h"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

namespace tacodca::corpus {
namespace {

constexpr int kDimensions = kCepstralFeatures;
/// Neighbouring frames are far from independent, so each counts for less.
constexpr double kFrameWeight = 0.4;
/// No one frame counts for more than this against a state.
constexpr float kWorstScore = -5;
/// A mean is drawn towards its parent's as if by this many frames.
constexpr double kPriorFrames = 12;
constexpr double kLeastPairFrames = 12;

/// The first model takes no account of how the features vary within a letter, which is less than over all
/// speech.
constexpr float kFirstFrameWeight = 0.7F;

struct LetterClass {
  std::string_view letters;
  std::array<float, 6> cepstra;  ///< The first few, which voices have in common.
};

/// Rounded means of an English and a Russian reader. The space is the gap between words; the last is any
/// other letter.
constexpr auto kLetterClasses = std::to_array<LetterClass>({{"a", {0.9, 0.5, -0.6, 0.2, -0.5, -0.5}},
                                                            {"o", {0.6, 0.8, -0.2, -0.3, -0.7, 0.1}},
                                                            {"uw", {0.1, 0.8, 0.4, -0.2, -0.3, 0.1}},
                                                            {"eiyj", {0.5, 0.1, 0, 1, 0.3, -0.3}},
                                                            {"l", {0.3, 0.7, 0.6, -0.3, -1.1, 0.6}},
                                                            {"r", {0.3, 0.9, -0.6, -0.3, 0.7, 0.3}},
                                                            {"mn", {-0.2, 0.8, 0.3, 0.3, 0.7, 0.2}},
                                                            {"bdgv", {-0.5, 0.3, 0.5, 0.1, 0.3, 0.1}},
                                                            {"kpq", {-1.1, -0.3, -0.1, -0.6, 0, -0.1}},
                                                            {"f", {-0.3, -0.8, -0.6, -0.3, 0.1, 0.1}},
                                                            {"t", {-0.7, -0.6, 0, -0.3, 0, -0.1}},
                                                            {"ch", {0, -1.1, -0.5, 0.1, -0.4, -0.1}},
                                                            {"szx", {0.2, -1.6, 0.5, -0.5, 0, 0.5}},
                                                            {" ", {-2, -0.7, -0.2, -0.8, 0, -0.3}},
                                                            {"", {}}});

using Vector = std::array<double, kDimensions>;
using Matrix = std::array<Vector, kDimensions>;

struct FrameSum {
  Vector sum{};
  double count = 0;

  void add(const float* frame) {
    for (int at = 0; at < kDimensions; ++at) sum[at] += frame[at];
    ++count;
  }
  Vector mean(const Vector& parent) const {
    Vector mean{};
    for (int at = 0; at < kDimensions; ++at)
      mean[at] = (sum[at] + kPriorFrames * parent[at]) / (count + kPriorFrames);
    return mean;
  }
};

template <class Visitor>
void visit_frames(std::span<const AlignedPhrase> phrases, const Visitor& visit) {
  for (const auto& [phrase, states] : phrases) {
    for (std::size_t frame = 0; frame < states.size(); ++frame)
      visit(states[frame], &phrase->features[frame * kDimensions]);
  }
}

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

LetterModel::LetterModel() : columns_(kLetterClasses.size()), column_of_(kGapState + 1) {
  for (int state = 0; state <= kGapState; ++state) {
    const char letter = state == kGapState ? ' ' : static_cast<char>('a' + state / (2 * kLetters));
    const auto has_it = [&](const LetterClass& kind) {
      return kind.letters.find(letter) != std::string_view::npos;
    };
    column_of_[state] =
        std::find_if(kLetterClasses.begin(), kLetterClasses.end() - 1, has_it) - kLetterClasses.begin();
  }
  weights_.resize(static_cast<std::size_t>(kDimensions + 1) * columns_);
  for (int column = 0; column < columns_; ++column) {
    int row = 0;
    for (const float mean : kLetterClasses[column].cepstra) {
      weights_[row * columns_ + column] = kFirstFrameWeight * mean;
      weights_[kDimensions * columns_ + column] -= kFirstFrameWeight * mean * mean / 2;
      row += 2;
    }
  }
}

LetterModel::LetterModel(std::span<const AlignedPhrase> phrases, bool with_neighbours)
    : column_of_(kGapState + 1) {
  std::vector<FrameSum> of_state(kGapState + 1);
  std::vector<FrameSum> of_half(kGapState / kLetters + 1);
  visit_frames(phrases, [&](State state, const float* frame) {
    of_state[state].add(frame);
    of_half[state / kLetters].add(frame);
  });
  std::vector<Vector> means(of_half.size());
  std::ranges::transform(of_half, means.begin(), [](const FrameSum& half) { return half.mean({}); });
  for (int state = 0; state <= kGapState; ++state) {
    const bool has_its_own =
        with_neighbours && state != kGapState && of_state[state].count >= kLeastPairFrames;
    column_of_[state] = has_its_own ? means.size() : state / kLetters;
    if (has_its_own) means.push_back(of_state[state].mean(means[state / kLetters]));
  }
  columns_ = static_cast<int>(means.size());

  Matrix scatter{};
  double frames = 0;
  visit_frames(phrases, [&](State state, const float* frame) {
    Vector offset = means[column_of_[state]];
    for (int at = 0; at < kDimensions; ++at) offset[at] -= frame[at];
    for (int row = 0; row < kDimensions; ++row) {
      for (int at = 0; at < kDimensions; ++at) scatter[row][at] += offset[row] * offset[at];
    }
    ++frames;
  });
  for (int at = 0; at < kDimensions; ++at) scatter[at][at] += 0.01 * scatter[at][at] + 1e-3;
  const Matrix precision = inverse(scatter);

  // With a shared covariance, all that differs between the Gaussians is linear in the frame.
  weights_.resize(static_cast<std::size_t>(kDimensions + 1) * columns_);
  for (int column = 0; column < columns_; ++column) {
    for (int row = 0; row < kDimensions; ++row) {
      double weight = 0;
      for (int at = 0; at < kDimensions; ++at)
        weight += kFrameWeight * frames * precision[row][at] * means[column][at];
      weights_[row * columns_ + column] = static_cast<float>(weight);
      weights_[kDimensions * columns_ + column] -= static_cast<float>(weight * means[column][row] / 2);
    }
  }
}

std::vector<float> LetterModel::score(const Phrase& phrase) const {
  std::vector<float> scores(static_cast<std::size_t>(phrase.frames()) * columns_);
  const int columns = columns_;
  for (int frame = 0; frame < phrase.frames(); ++frame) {
    float* const row = &scores[static_cast<std::size_t>(frame) * columns];
    std::copy_n(&weights_[kDimensions * columns], columns, row);
    for (int at = 0; at < kDimensions; ++at) {
      const float feature = phrase.features[frame * kDimensions + at];
      const float* const weights = &weights_[at * columns];
      for (int column = 0; column < columns; ++column) row[column] += feature * weights[column];
    }
    // Against the best state, so that frames of every kind weigh alike.
    const float best = *std::max_element(row, row + columns);
    for (int column = 0; column < columns; ++column) row[column] = std::max(row[column] - best, kWorstScore);
  }
  return scores;
}

}  // namespace tacodca::corpus
