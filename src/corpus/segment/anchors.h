#pragma once

#include <span>
#include <vector>

#include "corpus/segment/trellis.h"

namespace tacodca::corpus {

/// Nobody reads more words than this in a frame.
inline constexpr double kMaxWordsPerFrame = 0.12;

/// A window of speech that fits one place in the script far better than chance.
struct Anchor {
  int first_phrase = 0;
  std::vector<int> words;  ///< Where each of its phrases begins, and last where they end.
  float score = 0;         ///< The mean score of its frames.
  float chance_score = 0;  ///< The best score that the script's words get in a random order.
  /// How far `score` lies above chance, in standard deviations of the shuffled words' scores.
  float significance = 0;

  int end_phrase() const { return first_phrase + static_cast<int>(words.size()) - 1; }
};

class AnchorFinder {
 public:
  AnchorFinder(std::span<const Phrase> phrases, const Script& script, const LetterModel& model, int threads);

  /// Finds anchors. It tries at most `most_windows`, spread over the recording. It looks after the last
  /// anchor, then near those found `earlier`, and everywhere only now and then, so the time is linear in the
  /// recording's length.
  std::vector<Anchor> find(int window_frames, std::size_t most_windows,
                           std::span<const Anchor> earlier) const;

  /// The best place for the phrases [first_phrase, end_phrase) among the words [first_word, end_word),
  /// however poor.
  Anchor best_place(int first_phrase, int end_phrase, int first_word, int end_word) const;

 private:
  std::span<const Phrase> phrases_;
  const LetterModel& model_;
  Trellis trellis_;
  Trellis decoy_;
  int threads_;
};

}  // namespace tacodca::corpus
