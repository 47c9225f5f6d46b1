#pragma once

#include <algorithm>

#include "attention/metrics.h"

namespace tacodca::synth {

/// Decides when an utterance is over, from the stop token and the alignment together.
///
/// The stop token also fires in pauses, so it counts only once attention has reached the end of the text.
/// From there its probabilities add up: a model unsure which of four steps is last gives none of them half.
/// GMM attention can also move on beyond the last token, and then there is nothing left to read (Graves
/// 2013).
class StopRule {
 public:
  /// `expected_advance` is the speaker's mean number of tokens a step.
  StopRule(int tokens, double expected_advance)
      : end_token_(tokens - 1 - attention::kEndSlackTokens - static_cast<int>(expected_advance)),
        expected_advance_(expected_advance) {}

  bool stops_after(int peak_token, float stop_probability, int steps_without_peak = 0) {
    furthest_ = std::max(furthest_, peak_token);
    if (furthest_ < end_token_) return false;
    if (stop_probability > kNoise) going_on_ *= 1 - stop_probability;
    return going_on_ < kStopUnder || steps_without_peak * expected_advance_ > kTokensBeyondEnd;
  }

 private:
  static constexpr float kNoise = 0.05F;
  /// Under one half, because training weights the stop target up, and a late stop only adds silence.
  static constexpr float kStopUnder = 0.2F;
  static constexpr double kTokensBeyondEnd = 2;

  int end_token_;
  double expected_advance_;
  int furthest_ = 0;
  float going_on_ = 1;
};

}  // namespace tacodca::synth
