#include "audio/viterbi.h"

#include <gtest/gtest.h>

#include <random>

namespace tacodca::audio {
namespace {

constexpr int kHmmColumns = 3;

/// The best score of all paths that stand in `state` after `frames` frames, each tried in turn. With `path`,
/// only those that spend each frame in its state.
float best_of_all(const std::vector<HmmState>& hmm, const std::vector<float>& scores, int state, int frames,
                  const std::vector<int>* path = nullptr) {
  const bool emits = hmm[state].column != HmmState::kNonEmitting;
  if (emits && frames == 0) return state == 0 ? 0 : kImpossible;
  if (emits && path != nullptr && (*path)[frames - 1] != state) return kImpossible;
  float best = kImpossible;
  for (const auto& [from, score] : hmm[state].arcs) {
    if (score > kImpossible)
      best = std::max(best, best_of_all(hmm, scores, from, frames - emits, path) + score);
  }
  return best + (emits ? scores[(frames - 1) * kHmmColumns + hmm[state].column] : 0);
}

TEST(Viterbi, FindsTheBestOfAllPathsThroughRandomHmms) {
  std::mt19937 random(1);
  std::uniform_real_distribution<float> score(-3, 0);
  for (int trial = 0; trial < 200; ++trial) {
    std::vector<HmmState> hmm{{0, {{{0, score(random)}}}}};
    for (int state = 1; state < 2 + trial % 5; ++state) {
      const int column = static_cast<int>(random() % (kHmmColumns + 1)) - 1;
      hmm.push_back(
          {column, {{{state - 1, score(random)}, {static_cast<int>(random() % state), score(random)}}}});
      if (column != HmmState::kNonEmitting) hmm.back().arcs[2] = {state, score(random)};
    }
    const int frames = 5 + trial % 3, last = static_cast<int>(hmm.size()) - 1;
    std::vector<float> scores(frames * kHmmColumns);
    for (float& value : scores) value = score(random);
    const std::vector<int> path = best_path(hmm, scores, kHmmColumns);
    ASSERT_EQ(std::ssize(path), frames);
    const float best = best_of_all(hmm, scores, last, frames);
    ASSERT_GT(best, kImpossible);
    EXPECT_EQ(best_of_all(hmm, scores, last, frames, &path), best) << "trial " << trial;
  }
}

TEST(Viterbi, TheEarliestArcWinsATie) {
  const std::vector<HmmState> hmm{{0, {{{0, 0}}}}, {0, {{{1, 0}, {0, 0}}}}};
  EXPECT_EQ(best_path(hmm, std::vector<float>(3), 1), (std::vector{1, 1, 1}));
}

}  // namespace
}  // namespace tacodca::audio
