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
};

/// How well each frame fits each state. States that were seldom seen share a column.
class LetterModel {
 public:
  /// Knows only roughly how most languages say each letter. That is enough to begin with.
  LetterModel();
  /// A Gaussian for each half of each letter, all with one covariance; `with_neighbours` adds one for each
  /// common pair of letters, which is how "th" and "sh" are learnt.
  LetterModel(std::span<const AlignedPhrase> phrases, bool with_neighbours);

  int columns() const { return columns_; }
  std::uint16_t column_of(State state) const { return column_of_[state]; }

  /// Log-likelihoods: [frames, columns()].
  std::vector<float> score(const Phrase& phrase) const {
    return audio::score_frames(phrase.features, weights_);
  }

 private:
  int columns_ = 0;
  std::vector<std::uint16_t> column_of_;
  std::vector<float> weights_;  ///< [kCepstralFeatures + 1, columns]; the last row is the bias.
};

}  // namespace tacodca::corpus
