#include "ops/arena.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <span>
#include <vector>

namespace tacodca::model {
namespace {

TEST(Arena, BlocksNeverOverlapAndFreedOnesJoinUp) {
  ops::Arena arena;
  std::mt19937 random(1);
  std::vector<std::pair<std::span<char>, char>> live;
  const auto release = [&](std::size_t index) {
    const auto [block, mark] = live[index];
    EXPECT_TRUE(block.front() == mark && block[block.size() / 2] == mark && block.back() == mark);
    arena.give_back(block.data());
    live.erase(live.begin() + static_cast<std::ptrdiff_t>(index));
  };
  for (int turn = 0; turn < 2000; ++turn) {
    const std::size_t size = 1 + random() % 300'000;
    live.emplace_back(std::span(static_cast<char*>(arena.take(size)), size), static_cast<char>(turn));
    std::ranges::fill(live.back().first, live.back().second);
    while (live.size() > random() % 100) release(random() % live.size());
  }
  while (!live.empty()) release(0);
  const std::size_t held = arena.bytes_held();
  EXPECT_NE(arena.take(held), nullptr);
  EXPECT_EQ(arena.bytes_held(), held);
  EXPECT_EQ(arena.take(std::size_t{1} << 50), nullptr);
}

TEST(Arena, GivesItsFreeEndBackAndGrowsAgain) {
  ops::Arena arena;
  auto* kept = static_cast<char*>(arena.take(1000));
  *kept = 'k';
  arena.give_back(arena.take(50 << 20));
  arena.trim();
  EXPECT_EQ(arena.bytes_held(), 2U << 20);
  std::fill_n(static_cast<char*>(arena.take(9 << 20)), 9 << 20, 'x');
  EXPECT_EQ(*kept, 'k');
  EXPECT_TRUE(arena.holds(kept) && !arena.holds(&arena));
}

}  // namespace
}  // namespace tacodca::model
