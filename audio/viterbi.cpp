#include "audio/viterbi.h"

#include <algorithm>

namespace tacodca::audio {

std::vector<int> best_path(std::span<const HmmState> states, std::span<const float> scores, int columns) {
  const std::size_t count = states.size();
  std::size_t frames = scores.size() / columns;
  // The best score of each state after each number of frames. The way back is found from these, which is
  // quicker than noting every state's choice.
  std::vector<float> table((frames + 1) * count, kImpossible);
  table[0] = 0;
  for (std::size_t done = 0; done <= frames; ++done) {
    float* const row = &table[done * count];
    for (std::size_t index = 0; index < count; ++index) {
      const auto& [column, arcs] = states[index];
      const auto best_from = [&](const float* before) {
        return std::max(std::max(before[arcs[0].from] + arcs[0].score, before[arcs[1].from] + arcs[1].score),
                        before[arcs[2].from] + arcs[2].score);
      };
      if (column == HmmState::kNonEmitting) {
        row[index] = best_from(row);
      } else if (done > 0) {
        row[index] = best_from(row - count) + scores[(done - 1) * columns + column];
      }
    }
  }

  std::vector<int> path(frames);
  for (int state = static_cast<int>(count) - 1; frames > 0;) {
    if (states[state].column != HmmState::kNonEmitting) path[--frames] = state;
    const auto score_by = [&](HmmState::Arc arc) { return table[frames * count + arc.from] + arc.score; };
    state = std::ranges::max(states[state].arcs, {}, score_by).from;
  }
  return path;
}

}  // namespace tacodca::audio
