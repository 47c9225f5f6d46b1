#pragma once

// How a voice reads what is unlike its training clips: texts many times as long, in one pass, and a word that
// is repeated (Battenberg et al. 2020). The texts are made of the held-out clips, so they suit any language.

#include <span>
#include <string>
#include <vector>

#include "attention/metrics.h"
#include "data/dataset.h"

namespace tacodca::synth {
class Generator;
}

namespace tacodca::eval {

inline constexpr int kLongestTextClips = 100;
inline constexpr const char* kRepeatedWords = "repeated_words";

struct LongTextScores {
  std::string name;  ///< "long_text_10", "long_text_100" or kRepeatedWords.
  int texts = 0;     ///< 0 if it was not tried, as the voice lost its place in shorter texts.
  int stopped = 0;   ///< The texts that ended by themselves.
  int skips = 0;
  int repeats = 0;
  int sentences = 0;  ///< The clips that the texts are made of.
  /// For each sentence that was misread: its place in its text, or how many times it has the repeated word.
  std::vector<int> misread;
  double mcd_dtw = 0;  ///< The mean over a long text's other sentences, against their recordings; else 0.
  attention::Alignment worst{0};  ///< The attention over the text with the most faults. It is not stored.

  double misread_share() const { return texts == 0 ? 1 : static_cast<double>(misread.size()) / sentences; }
};

/// Whether each part of a text was left out, skipped in, gone back to or dwelt on. `part_ends` count tokens,
/// `expected_advance` is the speaker's tokens a step, and `spare_steps` is a pause that any part may hold.
std::vector<bool> misread_parts(const attention::Alignment& alignment, std::span<const int> part_ends,
                                double expected_advance, double spare_steps);

/// Reads texts of 10 and 100 clips, if `longest_clips` allows, and then a word 1 to 9 times. 0 reads nothing.
std::vector<LongTextScores> read_long_texts(const synth::Generator& generate, const data::Dataset& dataset,
                                            std::span<const data::Utterance> clips, int longest_clips);

/// One line, for people.
std::string describe(const LongTextScores& scores);

}  // namespace tacodca::eval
