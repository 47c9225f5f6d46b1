#include "eval/fitness.h"

#include <gtest/gtest.h>

namespace tacodca::eval {
namespace {

Scores aligned_on(int clips) {
  return {.clips = clips,
          .text_gain = 0.4,
          .focus = 0.95,
          .distance_from_line = 1,
          .read_in_order = 1,
          .stop_rate = 1,
          .mcd_dtw = 4};
}

TEST(Fitness, AVoiceThatAlignsButDoesNotStopIsNotFit) {
  Scores scores = aligned_on(14);
  EXPECT_TRUE(faults_of(scores, {32}).empty());
  scores.stop_rate = 9.0 / 14;
  scores.skips = 5;
  ASSERT_TRUE(aligned(scores));
  // Whatever it does on the new sentences, which may be easier.
  EXPECT_FALSE(faults_of(scores, {32}).empty());
  EXPECT_EQ(faults_of(aligned_on(14), {32, 11, 0}),
            std::vector<std::string>{"it stalls or does not stop in 11 of 46 sentences"});
  EXPECT_EQ(faults_of(aligned_on(14), {32, 0, 9}),
            std::vector<std::string>{"it skips or repeats words in 9 of 46 sentences"});
}

TEST(Fitness, OneBadClipDoesNotCondemnAVoice) {
  Scores scores = aligned_on(1);
  scores.stop_rate = 0;
  scores.skips = 3;
  EXPECT_TRUE(faults_of(scores, {32, 1, 1}).empty());
}

TEST(Fitness, TheBestVoiceIsFitAndHasForgottenLeast) {
  Scores closer = aligned_on(14);
  closer.mcd_dtw = 3.9;
  EXPECT_LT(cost_of(closer, {32, 0, 0, 3.0}), cost_of(aligned_on(14), {32, 0, 0, 3.0}));
  EXPECT_GT(cost_of(closer, {32, 0, 0, 4.0}), cost_of(aligned_on(14), {32, 0, 0, 3.0}));
  closer.mcd_dtw = 1;
  EXPECT_GT(cost_of(closer, {32, 12}), cost_of(aligned_on(14), {32}));
}

TEST(Fitness, SplicedSentencesAreNewAndKeepToOneSpeaker) {
  data::Dataset dataset{.speakers = {"ann", "bo"}};
  dataset.frontend.set_symbols(text::SymbolTable({" "}));
  for (std::int32_t clip = 2; clip < 42; ++clip)
    dataset.train.push_back(
        {.speaker = dataset.speakers[clip % 2], .tokens = {clip, clip, 1, clip, 1, clip}});
  int spliced = 0;
  for (const data::Example& sentence : spliced_sentences(dataset)) {
    EXPECT_EQ(sentence.tokens.size(), 6);
    EXPECT_EQ(sentence.tokens.front() % 2, sentence.conditioning.speaker);
    EXPECT_EQ(sentence.tokens.back() % 2, sentence.conditioning.speaker);
    spliced += sentence.tokens.front() != sentence.tokens.back() ? 1 : 0;
  }
  EXPECT_GT(spliced, 24);
}

}  // namespace
}  // namespace tacodca::eval
