#include "text/lexicon.h"

#include <gtest/gtest.h>

#include "tests/support/error_of.h"
#include "tests/support/temp_dir.h"
#include "text/frontend.h"

namespace tacodca::text {
namespace {

using testing::contains;
using testing::error_of;

std::string cleaned_with(const std::string& lexicon, std::string_view raw) {
  const testing::TempDir dir;
  return Frontend({.language = "en", .lexicon = dir.write("lexicon.txt", lexicon)}).clean(raw).text;
}

TEST(Lexicon, EntriesAreUntouchedByTheCleaners) {
  EXPECT_EQ(cleaned_with("READ  R EH1 D\nDr. D AA1 K\nR2D2 AA1 R", "Dr. Lee read R2D2’s 2."),
            "{D AA1 K} lee {R EH1 D} {AA1 R}'s two.");
  EXPECT_EQ(cleaned_with("R2D2 AA1 R\ntwo T UW1", "R2D2, 2"), "{AA1 R}, {T UW1}");
}

TEST(Lexicon, ADictionaryHasItsTurnAfterTheNormaliser) {
  const std::string dictionary =
      "A  AH0\nAM  AE1 M\nDR  D R AY1 V\nDR.  D R AY1 V\nDOCTOR  D AA1 K\nM  EH1 M\nM.  EH1 M\nMILLION  M "
      "IH1 L\n"
      "NO  N OW1\nNO.  N OW1\nNOV  N OW1 V\nUS  AH1 S\nSQL  S IY1 K\n";
  EXPECT_EQ(cleaned_with(dictionary, "$2 million, Dr. Hale"), "two {M IH1 L} dollars, {D AA1 K} hale");
  EXPECT_EQ(cleaned_with(dictionary, "7 am on Nov. 22, No. 5"),
            "seven {EY1} {EH1 M} on november twenty-second, number five");
  EXPECT_EQ(cleaned_with(dictionary, "a US SQL, no."), "{AH0} u s {S IY1 K}, {N OW1}.");
}

TEST(Lexicon, TakesTheLikeliestOrFullestVariant) {
  EXPECT_EQ(cleaned_with("it\tɪ\nit\tɪ t\nof\tf\nof\tə v\nof\tɑ v", "it of"), "{ɪ t} {ə v}");
  EXPECT_EQ(cleaned_with("it\t0.05\t0.2\tɪ\nit\t0.99\t0.1\tɪ t\nit\t0.3\t0.9\th ɪ t", "it"), "{ɪ t}");
  EXPECT_EQ(cleaned_with("of 0.1 AH1 V\nof 1.0 AH0", "of"), "{AH0}");
  EXPECT_EQ(cleaned_with("when W EH1 N\nwhen(2) HH W EH1 N", "when"), "{W EH1 N}");
}

TEST(Lexicon, FindsBothHalvesOfAnElision) {
  EXPECT_EQ(cleaned_with("l'\tl\neau\to\nqu'\tk", "L’eau qu'il"), "{l}{o} {k}il");
  EXPECT_EQ(cleaned_with("james'\tJH\ns\tEH1 S", "James's"), "james's");
}

TEST(Lexicon, MatchesWholeWordsOnly) {
  EXPECT_EQ(cleaned_with("don D AA1 N\n3 TH", "'Don' don't donate 3.5"),
            "'{D AA1 N}' don't donate three point five");
  EXPECT_EQ(cleaned_with("東京 -> とうきょう", "私は東京に"), "私はとうきょうに");
}

TEST(Lexicon, PrefersTheLongestMatchThenTheSameCase) {
  EXPECT_EQ(cleaned_with("new\tN\nNew York\tN Y\nUS\tY S\nus\tAH S", "new york, new US us"),
            "{N Y}, {N} {Y S} {AH S}");
}

TEST(Lexicon, RespellingsAreOrdinaryTextAndDoNotLoop) {
  EXPECT_EQ(cleaned_with("W3C -> W 3 C\na -> b\nb -> a a", "W3C a b"), "w three c b a a");
}

TEST(Lexicon, ReadsCmudict) {
  const auto entries = parse_lexicon(
      ";;; comment\n\"QUOTE  K W OW1 T\n,COMMA  K AA1\nREAD  R EH1 D\nREAD(1)  R IY1 D\nlyon L IY0 # place\n",
      "l");
  EXPECT_EQ(entries,
            (std::vector<LexiconEntry>{
                {"\"QUOTE", "K W OW1 T"}, {",COMMA", "K AA1"}, {"READ", "R EH1 D"}, {"lyon", "L IY0"}}));
}

TEST(Lexicon, ReadsTablesAsPeopleSaveThem) {
  const std::vector<LexiconEntry> expected{{"read", "R EH1 D"}, {"café", "K AE1"}};
  for (const char* text : {
           "read\tR EH1 D\ncafe\u0301\tK AE1",
           "\tread\t\tR EH1 D\n\tcafé K AE1\t",
           "  read ,  R  EH1 D ,,\n,,\n\ncafé,K AE1,,\n",
           "sep=;\n\"read\";\"R EH1 D\"\n\"café\";\"K AE1\"",
           "read = {R EH1 D}\ncafé | /K AE1/, /K EY1/",
           "read\t0.99\t0.1\tR EH1 D\ncafé 1.0 K AE1",
           "```\nread,R,EH1,D\ncafé,K,AE1\n```",
           "read,R EH1 D\ncafé,K\tAE1",
           "My words\n\nWord,Phones\nread,R EH1 D\ncafé,K AE1",
           "Note;IPA;Word\npast;R EH1 D;read\n;K AE1;café",
           "Note\tIPA\tWord\npast\tR EH1 D\tread\n\tK AE1\tcafé",
       }) {
    EXPECT_EQ(parse_lexicon(text, "l"), expected) << text;
  }
  const testing::TempDir dir;
  TextSettings settings{.language = "en", .lexicon = dir.write("l", "caf\xe9\tK AE1\r\n")};
  EXPECT_TRUE(contains(error_of([&] { read_lexicon(settings.lexicon); }), "text.lexicon_encoding"));
  settings.lexicon_encoding = "windows-1252";
  EXPECT_EQ(Frontend(settings).clean("Café").text, "{K AE1}");
}

TEST(Lexicon, MistakesNameTheLine) {
  const auto refusal = [](const std::string& text) { return error_of([&] { parse_lexicon(text, "l"); }); };
  EXPECT_TRUE(contains(refusal("a\tAH\n\nkettle\n"), "l:3: \"kettle\" has no pronunciation"));
  EXPECT_TRUE(contains(refusal("My lexicon\na\tAH"), "l:1: \"lexicon\" does not look like phones"));
  EXPECT_TRUE(contains(refusal("New York N UW1"), "l:1: \"York N UW1\" does not look like phones"));
  EXPECT_TRUE(contains(refusal("read\tR EH1 D\tpast"), "l:1: there are more than two columns"));
  EXPECT_TRUE(contains(refusal("read,\"R EH1\nD\""), "l:1: a quoted cell does not end"));
  EXPECT_TRUE(contains(refusal("\"New York\nCity\"\tN UW1"), "l:1: a quoted cell does not end"));
  EXPECT_TRUE(contains(refusal("R EH1 D\tread"), "swap the columns"));
  EXPECT_TRUE(contains(refusal("word,phones\n"), "no entries"));
  EXPECT_TRUE(contains(refusal(" -> x"), "l:1: a pronunciation has no word"));
  EXPECT_TRUE(contains(refusal(std::string(101, 'a') + " A"), "l:1: a word may have 100"));
}

}  // namespace
}  // namespace tacodca::text
