#include "text/doubts.h"

#include <gtest/gtest.h>

#include "tests/support/error_of.h"
#include "text/resolve.h"

namespace tacodca::text {
namespace {

using testing::contains;

std::string doubts(std::string_view transcript, const std::string& input, const std::string& language) {
  std::string all;
  for (const Doubt& doubt : doubts_about(transcript, {.input = input, .language = language}))
    all += doubt.kind + (": " + doubt.message);
  return all;
}

TEST(Doubts, PhonesGivenToAPhonemiserAdviseThePhonesInput) {
  EXPECT_TRUE(contains(doubts("ðə ɡˈeɪt", "espeak", "en-us"), "set text.input = \"phones\""));
  EXPECT_TRUE(doubts("HH AH0 L OW1 .", "flite", "en").starts_with("phones_as_words"));
  EXPECT_EQ(doubts("The {ɡˈeɪt} is 2 m", "espeak", "en-us"), "");
  EXPECT_EQ(doubts("ðə ɡˈeɪt", "phones", "en"), "");
  const std::vector<std::string> corpus{"bɔ̃ʒuʁ"};
  EXPECT_TRUE(
      contains(testing::error_of([&] { resolve_settings({.input = "espeak"}, corpus); }), "\"phones\""));
}

TEST(Doubts, EspeaksLimitsAreNamedForTheRowsThatMeetThem) {
  EXPECT_TRUE(contains(doubts("猫が好き", "espeak", "ja"), "in kana"));
  EXPECT_TRUE(contains(doubts("妈骂", "espeak", "cmn"), "pinyin with tone numbers"));
  EXPECT_TRUE(contains(doubts("за\u0301мок", "espeak", "ru"), "\"characters\" keeps them"));
  EXPECT_EQ(
      doubts("ねこ", "espeak", "ja") + doubts("замок", "espeak", "ru") + doubts("猫", "characters", "ja"),
      "");
}

TEST(Doubts, ASignBetweenLettersAdvisesNamingTheEncoding) {
  EXPECT_TRUE(
      contains(doubts("ma³y dom", "characters", "pl"), "\"a³y\" looks like text in another encoding"));
  EXPECT_TRUE(contains(doubts("naÃ¯ve", "flite", "en"), "data.encoding"));
  EXPECT_EQ(doubts("mały m³ de agua, ¿no? ¡Sí!", "characters", "und"), "");
}

TEST(Doubts, ANumberWithSeveralReadingsShouldBeSpelledOut) {
  EXPECT_TRUE(contains(doubts("21 rues", "espeak", "fr"),
                       "\"21\" has more than one reading in French; spell it out"));
  EXPECT_TRUE(contains(doubts("on 01/02/2024", "flite", "en"), "\"01/02/2024\""));
  EXPECT_EQ(doubts("3 rues", "characters", "fr") + doubts("13/02/2024 or 2024-01-02", "flite", "en"), "");
}

}  // namespace
}  // namespace tacodca::text
