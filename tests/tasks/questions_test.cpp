#include "tasks/questions.h"

#include <gtest/gtest.h>

#include <cmath>

namespace tacodca::tasks {
namespace {

constexpr int kVoicedFrames = 150;

/// Two seconds at 100 frames a second. The pitch falls from 140 Hz, and the last quarter is silent.
data::Example statement_ending_in(const text::SymbolTable& symbols, const std::string& mark) {
  data::Example example{.tokens = {*symbols.find("a"), *symbols.find(mark)}, .mel = {200, 4}};
  for (int frame = 0; frame < example.mel.frames; ++frame)
    example.mel.pitch.push_back(
        {140 - 0.2F * static_cast<float>(frame), frame < kVoicedFrames ? 1.0F : 0.0F});
  return example;
}

TEST(Questions, AStatementGetsAQuestionMarkAndRisesOnlyAtItsEnd) {
  const text::SymbolTable symbols({"a", ".", "?"});
  const data::Example statement = statement_ending_in(symbols, ".");
  data::Example question = statement;
  turn_into_question(question, symbols, 100);
  EXPECT_EQ(question.tokens, (std::vector{*symbols.find("a"), *symbols.find("?")}));
  const auto semitones = [&](int frame) {
    return 12 * std::log2(question.mel.pitch[frame].hz / statement.mel.pitch[frame].hz);
  };
  EXPECT_EQ(semitones(kVoicedFrames - 40), 0);
  for (int frame = kVoicedFrames - 10; frame < kVoicedFrames; ++frame)
    EXPECT_GT(semitones(frame), 7) << frame;
}

TEST(Questions, OtherEndingsAndVoicesWithoutPitchOrAQuestionMarkAreLeftAlone) {
  const text::SymbolTable symbols({"a", ".", ",", "?"}), fewer({"a", "."});
  data::Example clause = statement_ending_in(symbols, ","), unmarked = statement_ending_in(fewer, ".");
  data::Example toneless = statement_ending_in(symbols, ".");
  toneless.mel.pitch.clear();
  turn_into_question(clause, symbols, 100);
  turn_into_question(unmarked, fewer, 100);
  turn_into_question(toneless, symbols, 100);
  EXPECT_EQ(clause.tokens.back(), symbols.find(","));
  EXPECT_LT(clause.mel.pitch.back().hz, 110);
  EXPECT_LT(unmarked.mel.pitch.back().hz, 110);
  EXPECT_EQ(toneless.tokens.back(), symbols.find("."));
}

}  // namespace
}  // namespace tacodca::tasks
