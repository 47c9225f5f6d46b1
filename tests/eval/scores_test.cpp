#include "eval/scores.h"

#include "eval/verdict.h"
#include "tests/support/error_of.h"
#include "tests/support/temp_dir.h"

namespace tacodca::eval {
namespace {

Scores healthy() {
  return {.clips = 50,
          .loss = 0.3,
          .text_gain = 0.6,
          .focus = 0.99,
          .distance_from_line = 0.8,
          .read_in_order = 1,
          .within_one_token = 0.98,
          .straight_line = 0.8,
          .stop_rate = 1,
          .mcd_dtw = 4};
}

template <class Field, class Value>
Scores healthy_but(Field Scores::* field, Value value) {
  Scores scores = healthy();
  scores.*field = value;
  return scores;
}

TEST(Scores, EachKindOfFalseAlignmentIsRefusedWithItsReason) {
  EXPECT_TRUE(aligned(healthy()));
  for (const auto& [field, name] :
       {std::pair(&Scores::text_gain, "text_gain"), std::pair(&Scores::focus, "focus"),
        std::pair(&Scores::read_in_order, "read_in_order"),
        std::pair(&Scores::distance_from_line, "distance_from_line")}) {
    for (const double value : {0.05, std::nan("")}) {
      EXPECT_TRUE(testing::contains(reasons_not_aligned(healthy_but(field, value)).at(0), name));
    }
  }
  EXPECT_FALSE(aligned(healthy_but(&Scores::within_one_token, 0.82)));
  EXPECT_TRUE(aligned(healthy_but(&Scores::within_one_token, std::nullopt)));
}

TEST(Scores, AVoiceThatAlignsBeatsOneWithALowerLossThatNeverStops) {
  Scores endless = healthy_but(&Scores::stop_rate, 0.0);
  endless.loss = 0.1;
  endless.mcd_dtw = 1;
  EXPECT_LT(free_running_cost(healthy()), free_running_cost(endless));
}

TEST(Scores, OnlyChangesBeyondNoiseAreRegressions) {
  EXPECT_TRUE(regressions(healthy_but(&Scores::mcd_dtw, 4.1), healthy()).empty());
  for (const Scores& worse : {healthy_but(&Scores::mcd_dtw, 4.5), healthy_but(&Scores::mcd_dtw, NAN),
                              healthy_but(&Scores::skips, 9), healthy_but(&Scores::stop_rate, 0.9),
                              healthy_but(&Scores::within_one_token, 0.94)}) {
    EXPECT_EQ(regressions(worse, healthy()).size(), 1U);
  }
}

TEST(Scores, ComeBackFromAFileThatPowerShellSaved) {
  const testing::TempDir folder;
  std::string utf16 = "\xFF\xFE";
  for (const char letter : to_json(healthy()) + "\r\n") utf16 += {letter, '\0'};
  EXPECT_EQ(to_json(read_scores(folder.write("a.json", utf16))), to_json(healthy()));
  EXPECT_TRUE(testing::contains(testing::error_of([&] { read_scores(folder.write("b.json", "{}")); }),
                                "b.json: \"step\" is missing"));
}

TEST(Verdict, FollowsWhatTheRunHasBeenThrough) {
  EXPECT_EQ(judge(false, false, 100, 4000), Verdict::kAligning);
  EXPECT_EQ(judge(true, false, 100, 4000), Verdict::kAligned);
  EXPECT_EQ(judge(false, true, 100, 4000), Verdict::kLost);
  EXPECT_EQ(judge(false, false, 2000, 4000), Verdict::kNotAligning);
  EXPECT_EQ(judge(false, false, 10'000, 100'000), Verdict::kNotAligning);
}

}  // namespace
}  // namespace tacodca::eval
