#pragma once

#include <span>
#include <vector>

#include "corpus/segment/trellis.h"

namespace tacodca::corpus {

/// A quarter of a minute of speech that fits one place in the script far better than chance.
struct Anchor {
  int first_phrase = 0;
  std::vector<int> words;  ///< Where each of its phrases begins, and last where they end.
  float score = 0;         ///< For each frame.
  float chance_score = 0;  ///< The best that the same words get in a random order.

  int end_phrase() const { return first_phrase + static_cast<int>(words.size()) - 1; }
};

/// Looks near the last anchor first, and further afield the longer none is found, so the time is linear in the
/// recording's length. Tries at most `most_windows`, spread over the recording.
std::vector<Anchor> find_anchors(std::span<const Phrase> phrases, const Script& script, const LetterModel& model,
                                 std::size_t most_windows);

/// Nobody reads more words than this in a frame.
inline constexpr double kMostWordsPerFrame = 0.12;

}  // namespace tacodca::corpus
