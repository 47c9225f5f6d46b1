#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "corpus/segment/anchors.h"

namespace tacodca::corpus {

/// The usual score of a frame under the right words, and under the best wrong ones, in this recording.
struct Calibration {
  float right = 0;
  float wrong = 0;

  explicit Calibration(std::vector<Anchor> anchors) {
    const auto median = [&](float Anchor::* field) {
      std::ranges::nth_element(anchors, anchors.begin() + std::ssize(anchors) / 2, {}, field);
      return anchors[anchors.size() / 2].*field;
    };
    wrong = median(&Anchor::chance_score);
    right = std::max(median(&Anchor::score), wrong + 0.01F);
  }
  float margin() const { return right - wrong; }
  float fit(float score) const { return (score - wrong) / margin(); }

  /// The evidence in one frame, as a share of that in a frame of clear speech. Scores vary about as much in
  /// any voice, so this falls with the square of the margin, which an accent or noise makes small.
  float reliability() const {
    constexpr float kClearMargin = 1.2F;
    return std::min(1.0F, margin() * margin() / (kClearMargin * kClearMargin));
  }
  /// The difference in score that is as much evidence as `frames` frames of clear speech that fit the right
  /// words and not wrong ones.
  float worth(float frames) const { return frames * margin() / reliability(); }
  /// What it costs a path to leave the script, or to come back to it, at such a place.
  float interruption_cost(Break place) const {
    constexpr std::array<float, 3> kFrames = {12, 6, 0};
    return worth(kFrames[static_cast<int>(place)]);
  }
};

}  // namespace tacodca::corpus
