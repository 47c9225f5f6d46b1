#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "corpus/segment/phrases.h"

namespace tacodca::corpus {

/// An HMM state: the first half of a letter and the letter before, its second half and the letter after, or
/// the gap between two words.
using State = std::uint16_t;

inline constexpr int kLetters = 28;  ///< 'a' to 'z', kAnyLetter, and kNoLetter.
inline constexpr int kNoLetter = kLetters - 1;
inline constexpr State kGapState = 2 * kLetters * kLetters;

inline State letter_state(int letter, int half, int neighbour) {
  return (2 * letter + half) * kLetters + neighbour;
}

struct AlignedPhrase {
  const Phrase* phrase = nullptr;
  std::vector<State> states;  ///< [frames]
  int letters = 0;
};

/// How well each frame fits each state. States that were seldom seen share a column.
class LetterModel {
 public:
  /// Knows only roughly how most languages say each letter. That is enough to begin with.
  LetterModel();
  /// A Gaussian for each half of each letter, all with one covariance; `with_neighbours` adds one for each
  /// common pair of letters, which is how "th" and "sh" are learnt. A model comes to fit whatever it learns
  /// from, even wrong words, so each phrase is scored by Gaussians that were learnt without its
  /// cross-validation fold.
  LetterModel(std::span<const AlignedPhrase> phrases, bool with_neighbours);

  /// What each letter that a path passes adds to its score. Without it, wrong words would fit slow speech
  /// better than the right ones do, by being many.
  float letter_score() const { return letter_score_; }

  int columns() const { return columns_; }
  std::uint16_t column_of(State state) const { return column_of_[state]; }

  /// Log-likelihoods: [frames, columns()].
  std::vector<float> score(const Phrase& phrase) const {
    return audio::score_frames(phrase.features, weights_[phrase.fold % weights_.size()]);
  }

 private:
  float letter_score_ = 0;
  int columns_ = 0;
  std::vector<std::uint16_t> column_of_;
  /// Each fold's discriminant, [kCepstralFeatures + 1, columns]; the last row is the bias.
  std::vector<std::vector<float>> weights_;
};

}  // namespace tacodca::corpus
