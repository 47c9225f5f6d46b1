#include "text/documents/pronunciation.h"

#include <gtest/gtest.h>

#include "tests/support/temp_dir.h"
#include "tests/text/documents/reading.h"

namespace tacodca::text {
namespace {

TEST(WordsAsWritten, HaveTheIpaOfAllThatTheyAreReadAs) {
  const Frontend voice = testing::english_voice("flite");
  testing::Lines found;
  for (const Pronunciation& word : pronounce_written_words(
           voice, prepare_document(voice, "Pay $2 to a {B AA1 B}'s zorblax.").sentences.at(0))) {
    found.push_back(word.spelling + ' ' + (word.guessed ? "?" : word.ipa));
  }
  EXPECT_EQ(found, (testing::Lines{"Pay pˈeɪ", "$2 tˈuː dˈɑːlɚz", "to tuː", "a ə", "{B AA1 B}'s bˈɑːbz",
                                   "zorblax. ?"}));
}

TEST(GuessedWords, ComeCommonestFirstAndMakeALexiconThatChangesNothing) {
  const Frontend voice = testing::english_voice("flite");
  const std::string text = "Vratiko met Zorblax. Then zorblax ate Zorblax's cat.";
  const std::vector<GuessedWord> words = guessed_words(voice, prepare_document(voice, text));
  ASSERT_EQ(words.size(), 2);
  EXPECT_EQ(words[0].text, "Zorblax");
  EXPECT_EQ(words[0].count, 3);

  const testing::TempDir dir;
  std::string lexicon;
  for (const GuessedWord& word : words)
    lexicon += fmt::format("{}\t{} # {}\n", word.text, word.ipa, word.count);
  Frontend corrected({.input = "flite", .language = "en", .lexicon = dir.write("lexicon.txt", lexicon)});
  corrected.set_symbols(voice.symbols());
  EXPECT_EQ(corrected.clean("Vratiko, Zorblax's").tokens, voice.clean("Vratiko, Zorblax's").tokens);
  EXPECT_TRUE(guessed_words(corrected, prepare_document(corrected, text)).empty());
}

}  // namespace
}  // namespace tacodca::text
