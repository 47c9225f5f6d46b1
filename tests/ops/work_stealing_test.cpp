#include "ops/work_stealing.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <thread>

namespace tacodca::ops {
namespace {

TEST(WorkStealing, AThreadTakesItsOwnRangeAndThenTheBackOfOneThatStalled) {
  WorkStealing work(8, 2);
  auto stalled = work.taker(0);
  auto running = work.taker(1);
  EXPECT_EQ(stalled(), 0);
  std::vector<std::int64_t> taken;
  while (const auto index = running()) taken.push_back(*index);
  EXPECT_EQ(taken, (std::vector<std::int64_t>{4, 5, 6, 7, 3, 2, 1}));
  EXPECT_EQ(stalled(), std::nullopt);
}

TEST(WorkStealing, EachIndexIsTakenOnceHoweverManyThreadsTurnUp) {
  std::mt19937_64 random(1);
  const auto below = [&](std::int64_t limit) { return static_cast<std::int64_t>(random() % limit); };
  for (int trial = 0; trial < 200; ++trial) {
    const std::int64_t count = below(trial % 2 == 0 ? 9 : 50'000), threads = 1 + below(5);
    WorkStealing work(count, threads);
    std::vector<std::atomic<int>> times(count);
    std::vector<std::jthread> running;
    for (std::int64_t thread = below(threads); thread < threads; ++thread) {
      running.emplace_back([&, next = work.taker(thread)]() mutable {
        while (const auto index = next()) ++times.at(*index);
      });
    }
    running.clear();
    EXPECT_EQ(std::count(times.begin(), times.end(), 1), count) << threads << " threads";
  }
}

}  // namespace
}  // namespace tacodca::ops
