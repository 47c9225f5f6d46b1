#include "attention/metrics.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

namespace tacodca::attention {
namespace {

constexpr int kReadTokens = 30;

Alignment sharp(const std::vector<int>& path) {
  Alignment alignment(kReadTokens);
  const float all = 1;
  for (const int token : path) alignment.append(&all, token, 1);
  return alignment;
}

/// Tokens last from one to nine steps, and the first half is the slower.
std::vector<int> speech_path() {
  std::vector<int> path;
  for (int token = 0; token < kReadTokens; ++token)
    path.insert(path.end(), 1 + token * 7 % (token < 15 ? 9 : 3), token);
  return path;
}

TEST(Alignment, AStepWithNextToNoWeightStaysWhereTheOneBeforeWas) {
  Alignment alignment(3);
  for (const auto& step : {std::array{0.01F, 0.0F, 0.9F}, {0.01F, 0.0F, 0.001F}, {0.0F, 0.0F, 0.0F}})
    alignment.append(step.data());
  EXPECT_EQ(alignment.peaks(), (std::vector{2, 2, 2}));
  EXPECT_EQ(alignment.steps_without_peak(), 2);
  alignment.append(std::array{0.3F, 0.0F, 0.0F}.data());
  EXPECT_EQ(alignment.peaks().back(), 0);
  EXPECT_EQ(alignment.steps_without_peak(), 0);
}

int error_count(const std::vector<int>& path) {
  const ReadingErrors errors = reading_errors(sharp(path), 0.3);
  return errors.skips + errors.repeats;
}

TEST(Metrics, PassAPathThatFollowsSpeech) {
  EXPECT_EQ(error_count(speech_path()), 0);
  EXPECT_EQ(focus(sharp(speech_path())), 1);
  EXPECT_GT(distance_from_line(sharp(speech_path())), 1);
  EXPECT_EQ(within_one_token(speech_path(), speech_path()), 1);
}

TEST(Metrics, FailAReversedAlignment) {
  std::vector<int> path = speech_path();
  std::ranges::reverse(path);
  EXPECT_GT(reading_errors(sharp(path), 0.3).repeats, 5);
  EXPECT_LT(within_one_token(path, speech_path()), 0.2);
}

TEST(Metrics, FailAStalledAlignment) {
  std::vector<int> path = speech_path();
  for (int& token : path) token = std::min(token, 9);
  EXPECT_EQ(reading_errors(sharp(path), 0.3).skips, 1);
  EXPECT_LT(focus(sharp(path)), 0.4);
}

TEST(Metrics, FailAStraightLine) {
  const std::vector<int> line = straight_line(kReadTokens, static_cast<int>(speech_path().size()));
  EXPECT_EQ(error_count(line), 0);
  EXPECT_LT(distance_from_line(sharp(line)), 0.3);
  EXPECT_LT(within_one_token(line, speech_path()), 0.5);
}

TEST(Metrics, CountALeapAndAReturnOnceEach) {
  std::vector<int> leap = speech_path();
  std::erase_if(leap, [](int token) { return token >= 10 && token < 18; });
  EXPECT_EQ(reading_errors(sharp(leap), 0.3).skips, 1);
  EXPECT_EQ(error_count(leap), 1);

  std::vector<int> twice(kReadTokens + 10);
  std::iota(twice.begin(), twice.begin() + 20, 0);
  std::iota(twice.begin() + 20, twice.end(), 10);
  EXPECT_EQ(reading_errors(sharp(twice), 1).repeats, 1);
  EXPECT_EQ(reading_errors(sharp(twice), 1).skips, 0);
}

TEST(Metrics, TheReferenceIsTheTokenAtEachStepsCentre) {
  const std::vector<double> ends{0.14, 0.16, 0.4};
  EXPECT_EQ(reference_path(ends, 5, 0.1), (std::vector<int>{0, 1, 2, 2, 2}));
}

}  // namespace
}  // namespace tacodca::attention
