#pragma once

#include <span>
#include <vector>

#include "audio/viterbi.h"
#include "corpus/segment/letter_model.h"
#include "corpus/segment/script.h"

namespace tacodca::corpus {

using audio::kImpossible;

/// For each word in a stretch of the script, the best path that has reached the gap before it.
struct Frontier {
  int first_word = 0;
  std::vector<float> scores;
  std::vector<int> origins;  ///< The word at which each path began the last phrase.

  int end_word() const { return first_word + static_cast<int>(scores.size()); }
  float score_at(int word) const {
    return word >= first_word && word < end_word() ? scores[word - first_word] : kImpossible;
  }
  int best_word() const;
};

struct ForcedAlignment {
  std::vector<State> states;       ///< [frames]
  std::vector<float> scores;       ///< [frames], each with its share of the letters' score.
  std::vector<float> skip_scores;  ///< [frames]: of passing over the state before, where the path did.
};

/// The script as a left-to-right HMM, with two states for each letter and an optional one between words.
/// `scores` is what the model gave for a phrase, which begins and ends between words.
class Trellis {
 public:
  Trellis(const Script& script, const LetterModel& model);

  int words() const { return static_cast<int>(gap_before_.size()) - 1; }

  /// How many letters the words [first_word, end_word) have.
  int letters(int first_word, int end_word) const {
    return (gap_before_[end_word] - gap_before_[first_word] - (end_word - first_word)) / 2;
  }

  /// The Viterbi recursion over one phrase.
  Frontier advance(const Frontier& start, std::span<const float> scores, bool with_origins) const;

  /// Readers pause at marks: what a pause of this length before the word counts against a path.
  float pause_score(int word, double seconds) const;

  /// Adds pause_score() to each path.
  Frontier after_pause(Frontier frontier, double seconds) const;

  /// The best path through exactly the words [first_word, end_word), which must be able to fit.
  ForcedAlignment align(int first_word, int end_word, std::span<const float> scores) const;

 private:
  int columns_;
  float letter_score_;
  std::vector<State> states_;
  std::vector<std::uint16_t> column_of_;  ///< The model's column for each of states_.
  std::vector<float> skip_scores_;        ///< The score of entering each state from two states back.
  /// The place in states_ of the gap before each word, and of the last gap.
  std::vector<int> gap_before_;
  std::vector<Break> break_before_;
};

}  // namespace tacodca::corpus
