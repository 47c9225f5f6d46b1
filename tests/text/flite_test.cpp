#include "text/flite.h"

#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include "tests/support/error_of.h"
#include "tests/support/temp_dir.h"
#include "text/speech.h"

namespace tacodca::text {
namespace {

using testing::contains;

/// With a bar for each space.
std::string shown(std::vector<std::string> tokens) {
  std::ranges::replace(tokens, std::string(" "), std::string("|"));
  return fmt::to_string(fmt::join(tokens, " "));
}

std::string arpabet(std::string_view raw, const std::filesystem::path& lexicon = {}) {
  return shown(Frontend({.input = "flite", .language = "en", .lexicon = lexicon}).clean(raw).tokens);
}

Frontend voice_trained_on(std::string_view corpus) {
  Frontend voice({.input = "flite", .language = "en"});
  voice.set_symbols(SymbolTable::from_tokens(voice.clean(corpus).tokens));
  return voice;
}

TEST(Flite, GivesPhonesForWordsInNoDictionaryToo) {
  EXPECT_EQ(arpabet("Bridge, blick!"), "B R IH1 JH , | B L IH1 K !");
  EXPECT_EQ(arpabet("naïve well-known"), "N AY1 IY1 V | W EH1 L | N OW1 N");
  EXPECT_EQ(Frontend({.input = "flite"}).clean("Dr. Lee has $2").text, "doctor lee has two dollars");
}

TEST(Flite, SaysContractionsAndPossessives) {
  EXPECT_EQ(arpabet("cat's dog's fish's"), "K AE1 T S | D AO1 G Z | F IH1 SH IH0 Z");
  EXPECT_EQ(arpabet("I'm we'll it'll doesn't don't"),
            "AY1 M | W IY1 L | IH1 T AH0 L | D AH1 Z AH0 N T | D OW1 N T");
}

TEST(Flite, TellsLettersFromWords) {
  EXPECT_EQ(arpabet("a 7 am"), "AH0 | S EH1 V AH0 N | EY1 | EH1 M");
  EXPECT_EQ(arpabet("U.S.A. tv."), "Y UW1 | EH1 S | EY1 | T IY1 | V IY1 .");
}

TEST(Flite, ReadsAWordByItsNeighbours) {
  EXPECT_EQ(arpabet("to close, so close"), "T UW1 | K L OW1 Z , | S OW1 | K L OW1 S");
  EXPECT_EQ(arpabet("we live, had read, the end"),
            "W IY1 | L IH1 V , | HH AE1 D | R EH1 D , | DH IY0 | EH1 N D");
}

TEST(Flite, AUsersLexiconAndInlinePhonesWin) {
  const testing::TempDir dir;
  const auto lexicon = dir.write("l", "tomato  T AH0 M AA1 T OW2\nSQL  s iy1 k\nfoo -> cat");
  EXPECT_EQ(arpabet("Tomato's SQL foo {R EH1 D}", lexicon),
            "T AH0 M AA1 T OW1 Z | S IY1 K | K AE1 T | R EH1 D");
}

TEST(Flite, EveryPhoneThatTheCorpusLackedHasAStandIn) {
  const auto said = [](const Frontend& voice, std::string_view raw) {
    return shown(prepare_speech(voice, raw).pieces.at(0).tokens);
  };
  EXPECT_EQ(said(voice_trained_on("me, her shed, saw you."), "measure boy"), "M EH1 SH ER0 | D AO1 Y");
  const std::string every_phone =
      "{AA0 AE1 AH0 AO1 AW0 AY1 EH0 ER1 EY0 IH1 IY0 OW1 OY0 UH1 UW0 B CH D DH F G HH JH K L M N NG P R S SH "
      "T TH V W Y Z ZH}";
  EXPECT_GE(
      prepare_speech(voice_trained_on("The red cat sat on the mat."), every_phone).pieces.at(0).ids.size(),
      39);
  EXPECT_TRUE(
      contains(testing::error_of([&] { said(voice_trained_on("the cat"), "the дом"); }), "in \"дом\""));
}

TEST(Flite, GivesTheSameFromManyThreadsAndForAWordOfAnyLength) {
  const std::vector<std::string> texts(100, "The 21 gates are open. " + std::string(300, 'e'));
  for (const Cleaned& result : Frontend({.input = "flite"}).clean_all(texts, 4))
    EXPECT_EQ(shown(result.tokens), arpabet(texts[0]));
}

}  // namespace
}  // namespace tacodca::text
