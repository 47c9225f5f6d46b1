#pragma once

// What `eval --json` prints, and `eval --baseline` reads.

#include <map>
#include <nlohmann/json.hpp>

#include "eval/evaluate.h"

namespace tacodca::eval {

/// How a clip or a sentence was read.
struct Reading {
  std::string key;  ///< A hash of the transcript and of the length of the recording.
  double mcd_dtw = 0;
  int faults = 0;
  std::vector<int> path;  ///< The strongest token at each step.
};

struct Baseline {
  Scores scores;
  std::map<std::string, Reading> clips;  ///< By id. An old baseline has none.
  std::map<std::string, Reading> sentences;
  std::vector<LongTextScores> long_texts;  ///< An old baseline has none.
};

/// The scores, with those of each speaker, the long texts and the readings.
nlohmann::ordered_json to_baseline_json(const Evaluation& evaluation);
/// Throws io::InputError.
Baseline read_baseline(const std::filesystem::path& path);

/// Why the baseline cannot be compared with `evaluation`; empty if it can.
std::string other_clips(const Evaluation& evaluation, const Baseline& baseline);

}  // namespace tacodca::eval
