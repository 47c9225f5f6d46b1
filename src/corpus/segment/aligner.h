#pragma once

#include <limits>
#include <span>
#include <vector>

#include "corpus/segment/phrases.h"
#include "corpus/segment/script.h"

namespace tacodca::corpus {

inline constexpr float kSureMisfitFrames = 14;
inline constexpr float kMaxMisfitFrames = 30;

/// The words of one phrase. A breath or a click has none.
struct Match {
  bool is_found = false;  ///< False for speech that the script lacks, or music.
  int first_word = 0;
  int end_word = 0;
  /// How well it fits: about 1 for the recording's usual fit, and 0 for the best that wrong words reach.
  float score = 0;
  /// How far its worst stretch falls below 0, summed over the frames. One wrong word shows here.
  float misfit_frames = 0;

  /// How much worse the best reading scores if the phrase must begin with another word, and if it must end
  /// with another. The unit is Calibration::worth() of one frame.
  float start_certainty_frames = std::numeric_limits<float>::infinity();
  float end_certainty_frames = std::numeric_limits<float>::infinity();

  bool continues(const Match& last) const { return is_found && last.is_found && first_word == last.end_word; }
  bool has_words() const { return end_word > first_word; }
  bool is_sure() const { return has_words() && misfit_frames < kSureMisfitFrames; }
  bool is_doubted() const { return !is_found || (has_words() && misfit_frames > kMaxMisfitFrames); }
};

/// A Match for each phrase, by an HMM of letters that learns this voice from the recording itself. The reader
/// may skip, repeat and add. Empty if no part of the recording fits the script.
std::vector<Match> align_script(std::span<const Phrase> phrases, const Script& script, int threads);

}  // namespace tacodca::corpus
