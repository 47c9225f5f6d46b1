#pragma once

#include "eval/baseline.h"

namespace tacodca::eval {

/// How much worse than the baseline each may be.
struct Tolerances {
  double within_one_token = 0.02;
  double stop_rate = 0.05;
  double errors_per_clip = 0.1;
  double mcd_dtw = 0.05;        ///< As a share of the baseline's.
  double failed_sentences = 0;  ///< Those with a skip, a repeat or no stop.
};

/// Applies "NAME=VALUE". Throws io::InputError with the names that there are.
void set_limit(Thresholds& thresholds, const std::string& written);
void set_limit(Tolerances& tolerances, const std::string& written);

struct Check {
  std::string name;
  std::string failure;  ///< Empty if it passed.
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

/// The attention of each, with the baseline's path as a line.
std::vector<plot::Heatmap> before_and_after(const std::vector<Worsened>& readings, int r, int baseline_r,
                                            double frames_per_second);

/// One test suite, named after the model.
std::string to_junit(const std::string& model, const std::vector<Check>& checks);

}  // namespace tacodca::eval
