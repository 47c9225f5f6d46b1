#pragma once

#include <span>
#include <vector>

#include "corpus/segment/phrases.h"
#include "corpus/segment/script.h"

namespace tacodca::corpus {

/// The words of one phrase. A breath or a click has none.
struct Match {
  bool is_found = false;  ///< False for speech that the script lacks, or music.
  int first_word = 0;
  int end_word = 0;
  /// How well it fits: about 1 for the recording's usual fit, and 0 for the best that wrong words reach.
  float score = 0;
  float worst_score = 0;  ///< The same over its worst second.
};

/// A Match for each phrase, by an HMM of letters that learns this voice from the recording itself. The reader may skip,
/// repeat and add. Empty if no part of the recording fits the script.
std::vector<Match> align_script(std::span<const Phrase> phrases, const Script& script, int threads);

}  // namespace tacodca::corpus
