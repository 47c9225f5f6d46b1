#pragma once

#include <array>
#include <string_view>

namespace tacodca::report {

struct Threshold {
  std::string_view score;  ///< A field of evaluations.jsonl.
  double least;
};

/// What a voice must reach to be called aligned. scripts/checks/report holds these to the evaluator's.
inline constexpr std::array<Threshold, 5> kAlignedThresholds{{{"text_gain", 0.1},
                                                              {"focus", 0.85},
                                                              {"read_in_order", 0.8},
                                                              {"distance_from_line", 0.35},
                                                              {"within_one_token", 0.9}}};

}  // namespace tacodca::report
