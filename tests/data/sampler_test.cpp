#include "data/sampler.h"

#include <gtest/gtest.h>

#include <random>
#include <set>

#include "data/loader.h"

namespace tacodca::data {
namespace {

std::vector<int> random_lengths(int clips) {
  std::mt19937 random(3);
  std::vector<int> frames(clips);
  for (int& length : frames) length = static_cast<int>(50 + random() % 500);
  return frames;
}

TEST(Sampler, AnEpochHasEachClipOnceAmongOthersOfItsLength) {
  const std::vector<int> frames = random_lengths(256);
  Sampler sampler(frames, {.gradual = {{0, 2, 8}}}, 1);
  std::set<int> seen;
  int spread = 0;
  for (int step = 0; step < 32; ++step) {
    const std::vector<int> batch = sampler.batch(step);
    seen.insert(batch.begin(), batch.end());
    spread += frames[batch.back()] - frames[batch.front()];
  }
  EXPECT_EQ(seen.size(), 256U);
  EXPECT_LT(spread / 32, 100);
  EXPECT_NE(std::vector(sampler.batch(0)), std::vector(sampler.batch(32)));
}

TEST(Sampler, ABatchDependsOnItsStepAndKeyAlone) {
  const config::TrainSettings train{.gradual = {{0, 6, 8}, {17, 3, 5}}};
  Sampler in_order(random_lengths(130), train, 1);
  for (int step = 0; step < 60; ++step) {
    EXPECT_EQ(in_order.batch(step).size(), step < 17 ? 8U : 5U);
    EXPECT_EQ(in_order.batch(step), Sampler(random_lengths(130), train, 1).batch(step));
    EXPECT_NE(in_order.batch(step), Sampler(random_lengths(130), train, 2).batch(step));
  }
}

TEST(Sampler, ACapOnFramesGivesAVeryLongClipABatchOfItsOwn) {
  std::vector<int> frames(208, 260);
  frames[7] = 3900;
  Sampler sampler(frames, {.gradual = {{0, 7, 16}}, .max_batch_frames = 4000}, 1);
  bool seen = false;
  for (int step = 0; step < 40; ++step) {
    int total = 0;
    for (const int clip : sampler.batch(step)) total += frames[clip];
    EXPECT_LE(total, 4000);
    seen |= sampler.batch(step) == std::vector{7};
  }
  EXPECT_TRUE(seen);
}

TEST(Shard, EachClipGoesToOneRank) {
  for (int ranks = 1; ranks < 6; ++ranks) {
    for (std::size_t clip = 0; clip < 30; ++clip) {
      int owners = 0;
      for (int rank = 0; rank < ranks; ++rank) owners += Shard{rank, ranks}.has(clip) ? 1 : 0;
      EXPECT_EQ(owners, 1);
    }
  }
}

}  // namespace
}  // namespace tacodca::data
