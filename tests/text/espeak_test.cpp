#include "text/espeak.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>

#include "tests/support/error_of.h"
#include "text/frontend.h"
#include "text/resolve.h"

namespace tacodca::text {
namespace {

using testing::contains;
using testing::error_of;

class Espeak : public ::testing::Test {
 protected:
  void SetUp() override {
    if (const std::string reason = error_of(espeak_version); reason != "no error") GTEST_SKIP() << reason;
  }

  static std::string phones(std::string_view text, const std::string& language = "en-us") {
    return Frontend({.input = "espeak", .language = language}).clean(text).text;
  }
};

TEST_F(Espeak, GivesIpaAndKeepsPunctuation) {
  EXPECT_EQ(phones("“Cat,” fish - dog?!"), "\"kˈæt,\" fˈɪʃ - " + phones("dog") + "?!");
  EXPECT_EQ(phones("Dr. Hale has $3"), phones("doctor Hale has three dollars"));
}

TEST_F(Espeak, ReadsDigitsInTheLanguageOfTheVoice) {
  EXPECT_EQ(phones("3", "fr"), phones("trois", "fr"));
  EXPECT_EQ(phones("3", "de"), phones("drei", "de"));
  EXPECT_EQ(phones("le football", "fr").find('('), std::string::npos);
}

TEST_F(Espeak, SaysTheLetterAAndNotTheArticle) {
  EXPECT_TRUE(phones("7 am").ends_with(" ˈeɪ ˈɛm")) << phones("7 am");
  EXPECT_TRUE(contains(phones("plan A is"), " ˈeɪ "));
  EXPECT_FALSE(contains(phones("A cat"), "eɪ"));
}

TEST_F(Espeak, IsChosenForALanguageWhoseSpellingIsHard) {
  const std::vector<std::string> corpus{"Il pleut."};
  const ResolvedSettings chosen = choose_input({.language = "fr"}, corpus);
  EXPECT_EQ(chosen.settings.input, "espeak");
  EXPECT_TRUE(contains(chosen.announcement, "because French spelling"));
}

TEST_F(Espeak, LeavesInlinePhonesAlone) { EXPECT_EQ(phones("cat {ɹ ˈɛ d}."), "kˈæt ɹˈɛd."); }

TEST_F(Espeak, NeverTakesTextForOptionsOrMarkup) {
  EXPECT_EQ(phones("--help"), "--" + phones("help"));
  EXPECT_EQ(phones("[[cat]]"), "[[kˈæt]]");
  EXPECT_TRUE(contains(phones("<cat>"), "kˈæt"));
}

TEST_F(Espeak, LosesNothingOfALongText) {
  std::string text;
  for (int i = 0; i < 500; ++i) text += "cat ";
  const std::string result = phones(text + std::string(2000, 'z') + " fish");
  EXPECT_EQ(std::ranges::count(result, 'k'), 500);
  EXPECT_TRUE(result.ends_with("fˈɪʃ"));
}

TEST_F(Espeak, LosesNothingOfAClauseOfLongNumbers) {
  for (const char* language : {"es", "de", "ru"}) {
    std::string text;
    for (int i = 0; i < 14; ++i) text += "987654321 ";
    const std::string one = phones("987654321", language);
    EXPECT_GE(phones(text, language).size(), 14 * one.size() - 14) << language;
    EXPECT_TRUE(phones(text + "7", language).ends_with(phones("7", language))) << language;
  }
}

TEST_F(Espeak, TheDotOfAShortenedWordIsNoPause) { EXPECT_FALSE(contains(phones("la pág. 4", "es"), ".")); }

TEST_F(Espeak, GivesTheSameFromManyThreads) {
  const std::vector<std::string> texts(100, "The gate is open, they said.");
  for (const Cleaned& result : Frontend({.input = "espeak", .language = "en-us"}).clean_all(texts, 4)) {
    EXPECT_EQ(result.text, phones(texts[0]));
  }
}

TEST_F(Espeak, AnUnknownLanguageNamesTheKey) {
  EXPECT_TRUE(contains(error_of([] { phones("cat", "zz"); }), "set text.language"));
}

TEST_F(Espeak, AVoiceNoticesAnotherVersion) {
  std::string json = Frontend({.input = "espeak", .language = "en-us"}).to_json();
  EXPECT_EQ(Frontend::from_json(json).espeak_warning(), "");
  json.replace(json.find(espeak_version()), espeak_version().size(), "0.1");
  EXPECT_TRUE(contains(Frontend::from_json(json).espeak_warning(), "trained with espeak-ng 0.1"));
}

// In a fresh process, because the library stays loaded.
TEST(EspeakDeathTest, SaysHowToInstallItWhenMissing) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto without_library = [] {
    setenv("TACODCA_ESPEAK_LIBRARY", "/no/such/library.so", 1);
    std::cerr << error_of(espeak_version);
    std::_Exit(0);
  };
  EXPECT_EXIT(without_library(), ::testing::ExitedWithCode(0), "apt install espeak-ng");
}

}  // namespace
}  // namespace tacodca::text
