#include "corpus/segment/letter_model.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <string_view>

namespace tacodca::corpus {
namespace {

constexpr int kMinPairFrames = 12;
constexpr int kHalves = kGapState / kLetters + 1;  ///< Two for each letter, and the gap.
constexpr int kNoFold = -1;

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

std::size_t class_of(int state) {
  const char letter = state == kGapState ? ' ' : static_cast<char>('a' + state / (2 * kLetters));
  const auto has_it = [&](const LetterClass& kind) {
    return kind.letters.find(letter) != std::string_view::npos;
  };
  return std::find_if(kLetterClasses.begin(), kLetterClasses.end() - 1, has_it) - kLetterClasses.begin();
}

audio::FeatureVector usual_mean(std::size_t letter_class) {
  audio::FeatureVector mean{};
  for (std::size_t order = 0; order < kLetterClasses[letter_class].cepstra.size(); ++order)
    mean[2 * order] = kLetterClasses[letter_class].cepstra[order];
  return mean;
}

/// Visits each frame outside one fold.
template <class Visitor>
void visit_frames(std::span<const AlignedPhrase> phrases, int held_out_fold, const Visitor& visit) {
  for (const auto& [phrase, states, letters] : phrases) {
    for (std::size_t frame = 0; frame < states.size() && phrase->fold != held_out_fold; ++frame)
      visit(states[frame], &phrase->features[frame * kCepstralFeatures]);
  }
}

}  // namespace

LetterModel::LetterModel() : columns_(kLetterClasses.size()), column_of_(kGapState + 1) {
  for (int state = 0; state <= kGapState; ++state) column_of_[state] = class_of(state);
  std::vector<float>& weights =
      weights_.emplace_back(static_cast<std::size_t>(kCepstralFeatures + 1) * columns_);
  for (int column = 0; column < columns_; ++column) {
    int row = 0;
    for (const double mean : usual_mean(column)) {
      weights[row++ * columns_ + column] = static_cast<float>(kFirstFrameWeight * mean);
      weights[kCepstralFeatures * columns_ + column] -=
          static_cast<float>(kFirstFrameWeight * mean * mean / 2);
    }
  }
}

LetterModel::LetterModel(std::span<const AlignedPhrase> phrases, bool with_neighbours)
    : columns_(kHalves), column_of_(kGapState + 1) {
  std::vector<int> frames(kGapState + 1);
  visit_frames(phrases, kNoFold, [&](State state, const float*) { ++frames[state]; });
  for (int state = 0; state <= kGapState; ++state) {
    const bool has_its_own = with_neighbours && state != kGapState && frames[state] >= kMinPairFrames;
    column_of_[state] = has_its_own ? columns_++ : state / kLetters;
  }
  double letters = 1;
  for (const AlignedPhrase& phrase : phrases) letters += phrase.letters;
  // A state that lasts n frames on average is n - 1 times as likely to be held as to be left.
  const double frames_a_state = std::reduce(frames.begin(), frames.end() - 1) / (2 * letters);
  letter_score_ = static_cast<float>(-2 * std::log(std::max(1.0, frames_a_state - 1)));

  const auto means_without = [&](int fold) {
    std::vector<audio::FrameSum> sums(columns_);
    visit_frames(phrases, fold, [&](State state, const float* frame) {
      sums[state / kLetters].add(frame);
      if (column_of_[state] >= kHalves) sums[column_of_[state]].add(frame);
    });
    std::vector<audio::FeatureVector> means(columns_);
    for (int half = 0; half < kHalves; ++half)
      means[half] = sums[half].mean(usual_mean(class_of(half * kLetters)));
    for (int state = 0; state < kGapState; ++state) {
      const int column = column_of_[state];
      if (column >= kHalves) means[column] = sums[column].mean(means[state / kLetters]);
    }
    return means;
  };

  const std::vector<audio::FeatureVector> means = means_without(kNoFold);
  audio::SharedCovariance covariance;
  visit_frames(phrases, kNoFold,
               [&](State state, const float* frame) { covariance.add(frame, means[column_of_[state]]); });
  for (int fold = 0; fold < kFolds; ++fold) weights_.push_back(covariance.discriminant(means_without(fold)));
}

}  // namespace tacodca::corpus
