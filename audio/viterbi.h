#pragma once

// The search of a forced aligner: the best path through a left-to-right HMM.

#include <array>
#include <span>
#include <vector>

namespace tacodca::audio {

/// The score of a path that cannot be taken. It is finite, so that differences of scores are never NaN.
inline constexpr float kImpossible = -1e30F;

struct HmmState {
  /// The `column` of a state that takes no frame, and only joins arcs. Its arcs must come from earlier
  /// states.
  static constexpr int kNonEmitting = -1;

  struct Arc {
    int from = 0;
    float score = kImpossible;
  };

  int column;               ///< Where each frame's scores have this state's.
  std::array<Arc, 3> arcs;  ///< The ways into it, from itself too. In a tie, the earliest wins.
};

/// The state of each frame on the best path from the first state, which must be emitting, to the last.
///
/// scores: log-likelihoods, [frames, columns].
std::vector<int> best_path(std::span<const HmmState> states, std::span<const float> scores, int columns);

}  // namespace tacodca::audio
