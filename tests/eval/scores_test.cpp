#include "eval/scores.h"

#include "eval/regressions.h"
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

std::vector<Check> regressions(const Scores& scores, const Scores& baseline,
                               const Tolerances& tolerances = {}) {
  std::vector<Check> checks = compare({scores}, {baseline}, tolerances);
  std::erase_if(checks, [](const Check& check) { return check.failure.empty(); });
  return checks;
}

TEST(Scores, OnlyChangesBeyondNoiseAreRegressions) {
  EXPECT_TRUE(regressions(healthy_but(&Scores::mcd_dtw, 4.5), healthy(), {.mcd_dtw = 0.2}).empty());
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
  EXPECT_EQ(to_json(read_baseline(folder.write("a.json", utf16)).scores), to_json(healthy()));
  EXPECT_TRUE(testing::contains(testing::error_of([&] { read_baseline(folder.write("b.json", "{}")); }),
                                "b.json: \"step\" is missing"));
}

TEST(Regressions, ASentenceThatNoLongerStopsIsOneAndIsNamed) {
  const Evaluation now{.scores = healthy(), .sentences = {{.id = "Oh.", .stopped = true}, {.id = "A."}}};
  const Baseline baseline{.scores = healthy(), .sentences = {{"A.", {}}, {"Oh.", {}}}};
  EXPECT_EQ(compare(now, baseline, {}).back().failure, "failed_sentences went from 0.000 to 1.000");
  EXPECT_EQ(compare(now, baseline, {.failed_sentences = 1}).back().failure, "");
  ASSERT_EQ(worsened(now, baseline).size(), 1);
  EXPECT_EQ(worsened(now, baseline)[0].now->id, "A.");
}

TEST(Regressions, ACheckThatCannotShowOneIsSkippedWithItsReason) {
  Scores lost = healthy_but(&Scores::focus, 0.1);
  lost.stop_rate = 0;
  const std::vector<Check> checks = compare({lost}, {lost}, {});
  for (const char* name : {"stays aligned", "stop_rate"})
    EXPECT_NE(std::ranges::find(checks, name, &Check::name)->skipped, "") << name;
  EXPECT_TRUE(testing::contains(to_junit("voice", checks), "skipped=\"2\""));
  for (const Check& check : compare({healthy()}, {lost}, {})) EXPECT_EQ(check.failure + check.skipped, "");
}

TEST(Regressions, AStoredBaselineIsJudgedByHowItsOwnVoiceWasTrained) {
  const testing::TempDir folder;
  const auto check = [&](const Scores& now, const Scores& before) {
    return compare({now}, read_baseline(folder.write("before.json", to_json(before))), {}).front();
  };
  const Scores forced = healthy_but(&Scores::text_gain, 0.0);
  Scores rehearsed = forced;
  rehearsed.kept_source_attention = true;
  EXPECT_EQ(check(forced, rehearsed).failure, "the baseline was aligned, and this is not");
  rehearsed.focus = 0.5;
  EXPECT_EQ(check(rehearsed, forced).skipped, "neither the baseline nor this voice is aligned");
}

TEST(Regressions, ALongTextRegressesByItsMisreadSentencesItsStopsOrItsSound) {
  const LongTextScores good{.name = "long_text_10", .texts = 4, .stopped = 4, .sentences = 40, .mcd_dtw = 4};
  const auto failures = [&](const auto& change) {
    Evaluation now{.scores = healthy(), .long_texts = {good}};
    change(now.long_texts[0]);
    std::string names;
    for (const Check& check : compare(now, {.scores = healthy(), .long_texts = {good}}, {}))
      names += check.failure.empty() ? "" : check.name;
    return names;
  };
  EXPECT_EQ(failures([](LongTextScores& test) { test.misread = {3}; }), "");
  EXPECT_EQ(failures([](LongTextScores& test) { test.misread.resize(12); }), "long_text_10");
  EXPECT_EQ(failures([](LongTextScores& test) { test.texts = 0; }), "long_text_10");
  EXPECT_EQ(failures([](LongTextScores& test) { test.stopped = 0; }), "long_text_stops");
  EXPECT_EQ(failures([](LongTextScores& test) { test.mcd_dtw = 5; }), "long_text_mcd_dtw");
}

TEST(Verdict, OnlyCausesThatApplyAreGiven) {
  const auto causes = [](int first_r, double text_gain, double minutes, double forcing = 0.6) {
    Scores scores = healthy_but(&Scores::text_gain, text_gain);
    scores.step = 4000;
    return likely_causes(
        Verdict::kNotAligning,
        {{.gradual = {{0, first_r, 16}}, .attention_forcing = forcing}, scores, minutes, false});
  };
  EXPECT_EQ(causes(6, 0.01, 60),
            "transcripts that do not match their clips (listen to a few beside their text)");
  EXPECT_TRUE(causes(2, 0.01, 60, 0).starts_with("a first r of 2"));
  EXPECT_NE(causes(6, 0.01, 60, 0).find("train.attention_forcing"), std::string::npos);
  EXPECT_TRUE(causes(6, 0.5, 4).starts_with("too little speech (4 minutes)"));
  EXPECT_EQ(likely_causes(Verdict::kAligned, {{}, healthy(), 1, true}), "");
}

TEST(Verdict, FreeRunningSpeechThatMatchesStandsInForHalfOfTheTextGain) {
  const auto is_aligned = [](double text_gain, double mcd_dtw) {
    Scores scores = healthy_but(&Scores::text_gain, text_gain);
    scores.mcd_dtw = mcd_dtw;
    scores.mcd_dtw_mean_frame = 7.5;
    return aligned(scores);
  };
  EXPECT_TRUE(is_aligned(0.08, 4.4));
  EXPECT_FALSE(is_aligned(0.08, 6.5));
  EXPECT_FALSE(is_aligned(0.01, 4.4));
}

TEST(Verdict, SharpAttentionStandsInForTheTextGainOnlyIfUnforcedAndAtTheUsualThreshold) {
  Scores scores = healthy_but(&Scores::text_gain, -0.02);
  EXPECT_FALSE(aligned(scores));
  scores.kept_source_attention = true;
  EXPECT_TRUE(aligned(scores));
  scores.thresholds.text_gain = 0.05;
  EXPECT_FALSE(aligned(scores));
  scores.thresholds = {};
  scores.focus = 0.93;
  EXPECT_FALSE(aligned(scores));
}

TEST(Verdict, AFewTeacherForcedSkipsPassOnlyBesideFluentSpeechAndTheUsualThreshold) {
  Scores scores = healthy_but(&Scores::read_in_order, 0.75);
  EXPECT_TRUE(aligned(scores));
  scores.thresholds.read_in_order = 0.79;
  EXPECT_FALSE(aligned(scores));
  scores.thresholds = {};
  scores.skips = 10;
  EXPECT_FALSE(aligned(scores));
}

TEST(Verdict, AFineTuneIsNotToldToFineTuneOrToTakeMoreSteps) {
  Scores scores = healthy_but(&Scores::text_gain, 0.01);
  scores.step = 400;
  EXPECT_EQ(likely_causes(Verdict::kNotAligning,
                          {{.gradual = {{0, 3, 8}}, .from = "builtin:en", .rehearsal = 3}, scores, 3, false}),
            "transcripts that do not match their clips (listen to a few beside their text)");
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
