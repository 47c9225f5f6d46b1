#include "corpus/segment/letter_model.h"

#include <algorithm>
#include <array>
#include <string_view>

namespace tacodca::corpus {
namespace {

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

template <class Visitor>
void visit_frames(std::span<const AlignedPhrase> phrases, const Visitor& visit) {
  for (const auto& [phrase, states] : phrases) {
    for (std::size_t frame = 0; frame < states.size(); ++frame)
      visit(states[frame], &phrase->features[frame * kCepstralFeatures]);
  }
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
  weights_.resize(static_cast<std::size_t>(kCepstralFeatures + 1) * columns_);
  for (int column = 0; column < columns_; ++column) {
    int row = 0;
    for (const float mean : kLetterClasses[column].cepstra) {
      weights_[row * columns_ + column] = kFirstFrameWeight * mean;
      weights_[kCepstralFeatures * columns_ + column] -= kFirstFrameWeight * mean * mean / 2;
      row += 2;
    }
  }
}

LetterModel::LetterModel(std::span<const AlignedPhrase> phrases, bool with_neighbours)
    : column_of_(kGapState + 1) {
  std::vector<audio::FrameSum> of_state(kGapState + 1);
  std::vector<audio::FrameSum> of_half(kGapState / kLetters + 1);
  visit_frames(phrases, [&](State state, const float* frame) {
    of_state[state].add(frame);
    of_half[state / kLetters].add(frame);
  });
  std::vector<audio::FeatureVector> means(of_half.size());
  std::ranges::transform(of_half, means.begin(), [](const audio::FrameSum& half) { return half.mean({}); });
  for (int state = 0; state <= kGapState; ++state) {
    const bool has_its_own =
        with_neighbours && state != kGapState && of_state[state].count >= kLeastPairFrames;
    column_of_[state] = has_its_own ? means.size() : state / kLetters;
    if (has_its_own) means.push_back(of_state[state].mean(means[state / kLetters]));
  }
  columns_ = static_cast<int>(means.size());

  audio::SharedCovariance covariance;
  visit_frames(phrases,
               [&](State state, const float* frame) { covariance.add(frame, means[column_of_[state]]); });
  weights_ = covariance.discriminant(means);
}

}  // namespace tacodca::corpus
