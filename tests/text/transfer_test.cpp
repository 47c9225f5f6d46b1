#include "text/transfer.h"

#include <gtest/gtest.h>

namespace tacodca::text {
namespace {

std::string start_of(const std::string& symbol, const std::string& input,
                     const std::string& source_input = "flite") {
  const Frontend source(
      {.input = source_input, .symbols = {" ", ",", "AA1", "IY1", "P", "SH", "ZH", "e", "i", "p", "s"}});
  const auto id = source_symbol(symbol, {.input = input}, source);
  return id ? source.symbols().names()[*id] : "none";
}

TEST(Transfer, APhoneStartsFromTheEnglishOneLikeIt) {
  EXPECT_EQ(start_of("i", "espeak"), "IY1");
  EXPECT_EQ(start_of("ʒ", "espeak"), "ZH");
  EXPECT_EQ(start_of("ɑ̃", "espeak"), "AA1");
  EXPECT_EQ(start_of("ˈ", "espeak"), "none");
  EXPECT_EQ(start_of("sh", "phones"), "SH");
  EXPECT_EQ(start_of("aa", "phones"), "AA1");
  EXPECT_EQ(start_of("pp", "phones"), "P");
  EXPECT_EQ(start_of("pau", "phones"), ",");
  EXPECT_EQ(start_of("@SH", "characters"), "SH");
}

TEST(Transfer, ALetterStartsFromItsLatinForm) {
  EXPECT_EQ(start_of("é", "characters"), "e");
  EXPECT_EQ(start_of("п", "characters"), "p");
  EXPECT_EQ(start_of("P", "characters"), "p");
  EXPECT_EQ(start_of(" ", "characters"), " ");
  EXPECT_EQ(start_of("ю", "characters"), "none");
}

Frontend voice_of_ipa() {
  return Frontend(
      {.input = "english", .language = "en", .symbols = {" ", "?", "ˈ", "E", "Q", "e", "k", "ʃ", "ɑ"}});
}

TEST(Transfer, AVoiceOfIpaLendsItsPhonesToOtherLanguagesLettersAndItsCapitalsToEnglishOnes) {
  const Frontend source = voice_of_ipa();
  const auto start = [&](const std::string& symbol, const std::string& input, const std::string& language) {
    return source.symbols()
        .names()[source_symbol(symbol, {.input = input, .language = language}, source).value_or(0)];
  };
  EXPECT_EQ(start("e", "characters", "en"), "E");
  EXPECT_EQ(start("é", "characters", "fr"), "e");
  EXPECT_EQ(start("q", "characters", "fr"), "k");
  EXPECT_EQ(start("ˈ", "espeak", "de"), "ˈ");
  EXPECT_EQ(start("ç", "espeak", "de"), "ʃ");
  EXPECT_EQ(start("SH", "flite", "en"), "ʃ");
  EXPECT_EQ(start("AA1", "flite", "en"), "ɑ");
}

TEST(Transfer, AVoiceInheritsOnlySymbolsThatItsInputCanGive) {
  using Symbols = std::vector<std::string>;
  const auto inherited = [](const std::string& input, bool knows_letters = true) {
    return symbols_to_inherit({.input = input}, voice_of_ipa(), knows_letters);
  };
  EXPECT_EQ(inherited("english").size(), 9);
  EXPECT_EQ(inherited("espeak"), (Symbols{" ", "?", "ˈ", "e", "k", "ʃ", "ɑ"}));
  EXPECT_EQ(inherited("characters"), (Symbols{" ", "?", "e", "q"}));
  EXPECT_EQ(inherited("flite"), (Symbols{" ", "?"}));
  EXPECT_EQ(inherited("characters", /*knows_letters=*/false), Symbols());
  EXPECT_EQ(inherited("phones"), Symbols());
}

TEST(Transfer, OtherSourcesGiveOnlyTheSameSymbol) {
  EXPECT_EQ(start_of("i", "espeak", "characters"), "i");
  EXPECT_EQ(start_of("é", "characters", "characters"), "none");
}

}  // namespace
}  // namespace tacodca::text
