#pragma once

#include <span>
#include <vector>

#include "corpus/segment/aligner.h"

namespace tacodca::corpus {

inline constexpr double kShortestClipSeconds = 1;
inline constexpr double kLongestClipSeconds = 12;

/// Phrases [first_phrase, end_phrase), which say the words [first_word, end_word).
struct ChosenClip {
  int first_phrase = 0;
  int end_phrase = 0;
  int first_word = 0;
  int end_word = 0;
  double start_seconds = 0;
  double end_seconds = 0;
  float score = 0;
  float misfit_frames = 0;
};

/// Keeps as much speech as fits well, in clips that end with a sentence, or else with a clause. Of several
/// takes of the same words, the last is kept.
std::vector<ChosenClip> choose_clips(std::span<const Phrase> phrases, std::span<const Match> matches,
                                     const Script& script);

}  // namespace tacodca::corpus
