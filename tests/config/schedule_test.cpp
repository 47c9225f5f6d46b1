#include "config/schedule.h"

#include <gtest/gtest.h>

#include <numbers>

namespace tacodca::config {
namespace {

TEST(Schedule, AStageBeginsAtItsExactStep) {
  const TrainSettings train{.steps = 25, .gradual = {{0, 5, 8}, {20, 3, 4}, {90, 7, 2}}};
  EXPECT_EQ(stage_index_at(train, 0), 0);
  EXPECT_EQ(stage_at(train, 19).r, 5);
  EXPECT_EQ(stage_at(train, 20), (Stage{20, 3, 4}));
  EXPECT_EQ(stage_index_at(train, 1000), 2);
  EXPECT_EQ(max_r(train), 7);
}

TEST(Schedule, DefaultStagesRiseStrictlyAndKeepTheLargestRForAnyLength) {
  for (int steps = 1; steps < 50; ++steps) {
    const auto stages = default_gradual(steps, 16);
    EXPECT_EQ(stages.front(), (Stage{0, 6, 16}));
    for (std::size_t i = 1; i < stages.size(); ++i) EXPECT_GT(stages[i].first_step, stages[i - 1].first_step);
  }
}

TEST(Schedule, TheRatePeaksExactlyAtTheEndOfWarmUpAndDecaysToItsFraction) {
  const TrainSettings train{
      .steps = 300, .learning_rate = 2e-3, .warmup_steps = 100, .final_rate_fraction = 0.1};
  EXPECT_DOUBLE_EQ(learning_rate_at(train, 1), 2e-5);
  EXPECT_EQ(learning_rate_at(train, 100), 2e-3);
  EXPECT_DOUBLE_EQ(learning_rate_at(train, 200), 1.1e-3);
  EXPECT_DOUBLE_EQ(learning_rate_at(train, 300), 2e-4);
  EXPECT_DOUBLE_EQ(learning_rate_at(train, 999), 2e-4);
  for (int step = 1; step < 300; ++step) {
    EXPECT_EQ(learning_rate_at(train, step + 1) > learning_rate_at(train, step), step < 100) << step;
  }
}

TEST(Schedule, SpeechIsHastenedBrieflyAfterALargeFallOfROnly) {
  const TrainSettings train{.steps = 4000, .gradual = {{0, 6, 8}, {1000, 4, 8}, {2000, 2, 8}, {3000, 6, 8}}};
  for (const int step : {-1, 0, 1000, 1999, 2049, 3000, 4000}) EXPECT_EQ(tempo_at(train, step), 1) << step;
  EXPECT_NEAR(tempo_at(train, 2000), 2, 0.03);
  EXPECT_DOUBLE_EQ(tempo_at(train, 2024), std::numbers::sqrt2);
}

TEST(Schedule, ThePacePerStepNeverJumpsFarAndEveryStageEndsAtTheRecordedTempo) {
  for (int r = 1; r <= 3; ++r) {
    for (const int length : {1, 2, 7, 40, 500}) {
      const TrainSettings last{.steps = 100 + length, .gradual = {{0, 6, 8}, {100, r, 8}}};
      const TrainSettings middle{.steps = 9000, .gradual = {{0, 6, 8}, {100, r, 8}, {100 + length, 1, 8}}};
      for (const TrainSettings& train : {last, middle}) {
        EXPECT_EQ(tempo_at(train, 100 + length / 2), 1);
        double before = 6;
        for (int step = 100; step < 100 + length; ++step) {
          const double pace = r * tempo_at(train, step);
          EXPECT_LE(pace, before);
          EXPECT_GT(pace / before, length == 500 ? 0.98 : 0);
          before = pace;
        }
      }
    }
  }
}

TEST(Schedule, WarmUpFollowsTheLengthOfTheRun) {
  EXPECT_EQ(warmup_steps({.steps = 3}), 1);
  EXPECT_EQ(warmup_steps({.steps = 2000}), 100);
  EXPECT_EQ(warmup_steps({.steps = 500000}), 4000);
}

TEST(Schedule, ForcingFadesOutAndThePhoneLossJoinsLate) {
  TrainSettings train{.steps = 1000};
  train.attention_forcing = 0.8;
  train.phone_loss = 0.015;
  EXPECT_DOUBLE_EQ(forced_share(train, 0), 0.8);
  EXPECT_DOUBLE_EQ(forced_share(train, 750), 0.2);
  EXPECT_DOUBLE_EQ(forced_share(train, 1000), 0);
  EXPECT_FALSE(has_phone_loss(train, 799));
  EXPECT_TRUE(has_phone_loss(train, 800));
}

TEST(Schedule, ARunWithNoWarmUpOrNoDecayStillLearns) {
  EXPECT_EQ(learning_rate_at({.steps = 1}, 1), 1e-3);
  EXPECT_EQ(learning_rate_at({.steps = 10, .warmup_steps = 0}, 1), 1e-3);
  EXPECT_DOUBLE_EQ(learning_rate_at({.steps = 10, .warmup_steps = 100}, 10), 1e-4);
}

TEST(Schedule, TheVocoderFollowsTheLengthOfTheRunUnlessItIsGivenOne) {
  EXPECT_EQ(vocoder_steps({.train{.steps = 199}}), 0);
  EXPECT_EQ(vocoder_steps({.train{.steps = 4000}}), 4000);
  EXPECT_EQ(vocoder_steps({.train{.steps = 300'000}}), 50'000);
  EXPECT_EQ(vocoder_steps({.train{.steps = 10}, .vocoder{.steps = 70}}), 70);
  EXPECT_EQ(vocoder_steps({.train{.steps = 4000}, .vocoder{.steps = 0}}), 0);
}

}  // namespace
}  // namespace tacodca::config
