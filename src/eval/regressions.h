#pragma once

#include "eval/baseline.h"

namespace tacodca::eval {

/// How much worse than the baseline each score may be. They come from the spread between healthy seeds, which
/// scripts/experiments/gate-spread measures.
struct Tolerances {
  double within_one_token = 0.02;
  double stop_rate = 0.05;
  double errors_per_clip = 0.1;
  double mcd_dtw = 0.08;            ///< A share of the baseline's.
  double failed_sentences = 0;      ///< A count of the sentences with a skip, a repeat or no stop.
  double long_text = 0.1;           ///< A share of the sentences in a long text.
  double long_text_stops = 1;       ///< A count of the long texts.
  double long_text_mcd_dtw = 0.08;  ///< A share of the baseline's.
  double repeated_words = 0.2;      ///< A share of the sentences with a repeated word.
};

/// Applies "NAME=VALUE". Throws io::InputError with the names that there are.
void set_limit(Thresholds& thresholds, const std::string& written);
void set_limit(Tolerances& tolerances, const std::string& written);

struct Check {
  std::string name;
  std::string failure;  ///< Empty if it passed.
  std::string skipped;  ///< Why it could show nothing; empty if it was made.
};

std::vector<Check> compare(const Evaluation& evaluation, const Baseline& baseline,
                           const Tolerances& tolerances);

struct Worsened {
  const ClipScore* now;
  const Reading* before;
};

/// Up to kWorstClips clips and sentences: first those with more faults, then those with the most added
/// distortion.
std::vector<Worsened> worsened(const Evaluation& evaluation, const Baseline& baseline);

/// The attention over the worst text of each long-text check that failed, and then over each of the readings,
/// with the baseline's path as a line.
std::vector<plot::Heatmap> before_and_after(const Evaluation& evaluation, const std::vector<Check>& checks,
                                            const std::vector<Worsened>& readings, int baseline_r,
                                            double frames_per_second);

/// One test suite, named after the model.
std::string to_junit(const std::string& model, const std::vector<Check>& checks);

}  // namespace tacodca::eval
