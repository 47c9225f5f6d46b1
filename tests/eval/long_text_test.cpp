#include "eval/long_text.h"

namespace tacodca::eval {
namespace {

/// Three parts of 20 tokens, read at a token a step along runs of [first, end).
std::vector<bool> misread_along(std::initializer_list<std::pair<int, int>> runs, int steps_at_rest = 0) {
  attention::Alignment alignment(60);
  const float weight = 1;
  for (const auto& [first, end] : runs) {
    for (int token = first; token < end; ++token) {
      for (int step = 0; step <= (token == 30 ? steps_at_rest : 0); ++step)
        alignment.append(&weight, token, 1);
    }
  }
  return misread_parts(alignment, std::array{20, 40, 60}, 1, 10);
}

TEST(LongText, OnlyThePartThatHoldsAFaultIsMisread) {
  EXPECT_EQ(misread_along({{0, 60}}), std::vector(3, false));
  EXPECT_EQ(misread_along({{0, 60}}, 25), std::vector(3, false));
  const std::vector middle{false, true, false};
  EXPECT_EQ(misread_along({{0, 25}, {35, 60}}), middle);
  EXPECT_EQ(misread_along({{0, 35}, {25, 60}}), middle);
  EXPECT_EQ(misread_along({{0, 60}}, 35), middle);
}

TEST(LongText, OneLeapToTheEndCostsEveryPartThatItPasses) {
  EXPECT_EQ(misread_along({{0, 20}, {58, 60}}), (std::vector{false, true, true}));
}

}  // namespace
}  // namespace tacodca::eval
