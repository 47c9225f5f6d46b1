#include "text/sentences.h"

#include <gtest/gtest.h>

#include "tests/text/random_text.h"
#include "text/frontend.h"
#include "text/unicode.h"

namespace tacodca::text {
namespace {

/// `marked` has a bar for the space, if any, at each expected cut.
void expect_cuts(std::string_view marked, std::size_t max_length = kDefaultPieceLength,
                 std::string_view language = "und") {
  const std::u32string chars = to_utf32(marked);
  std::u32string raw;
  for (std::size_t i = 0; i < chars.size(); ++i) {
    if (chars[i] != '|' || !is_unspaced(at(chars, i + 1))) raw += chars[i] == '|' ? U' ' : chars[i];
  }
  std::string found;
  for (const Piece& piece : split_sentences(to_utf8(raw), max_length, language))
    found += (found.empty() ? "" : "|") + piece.text;
  EXPECT_EQ(found, marked);
}

TEST(Sentences, EndAtStops) {
  expect_cuts("One.|Two?!|“Three.”|(Four.)|Five...|Six");
  expect_cuts("So did I.|It isn't.|I said no.|Room 4.|Then");
  expect_cuts("no capitals here.|none at all");
  expect_cuts("« Oui ! »|Дом стоит.|Да.");
  expect_cuts("「猫だ。」|犬です！|はい");
  expect_cuts("यह घर है।|वह नहीं।");
}

TEST(Sentences, GoOnThroughDotsThatEndNothing) {
  expect_cuts(
      "Dr. Hale paid $3.50 for No. 5 at example.com.|J. R. Lee of the U.S. Army came at 7 p.m.|He left.");
  expect_cuts("\"Stop!\" she said... and went.|Figs, etc.|Then e.g. Plums.");
  expect_cuts("1. Boil it.|2. Pour.");
  expect_cuts("Say {a . B} now.");
}

TEST(Sentences, EndWhereTheNormaliserLeavesTheDot) {
  expect_cuts("We live on Oak St.|It is quiet.|I said no.|5 people came.");
  expect_cuts("he is 6 ft. tall.|she is not");
  expect_cuts("It shut at 5 a.m. Tuesday.|It opens at 6 p.m.|We go then.");
  expect_cuts("by seven a.m. the yard was full");
  expect_cuts("Take plan B.|Then see www.example.com/?q=1 today.", kDefaultPieceLength, "en");
}

TEST(Sentences, FollowEachLanguagesAbbreviationsAndOrdinals) {
  const auto expect_in = [](std::string_view language, std::string_view marked) {
    expect_cuts(marked, kDefaultPieceLength, language);
  };
  for (const char* language : {"de", "und"})
    expect_in(language, "Das war ihr 4. Anlauf.|Er hat 4.|Dann kam er.");
  for (const char* language : {"es", "und"}) expect_in(language, "El Sr. Ruiz y la Dra. Gil.|¿Bien?|¡Sí!");
  expect_in("de", "Es ist wahr.|Er kam ganz.|Nimm ggf. Brot.");
  expect_in("fr", "M. Roy et Mme. Roy voient la mer.|Elle est loin.");
  expect_in("ru", "Это ул. Ленина.|— Да.|— Нет.");
}

TEST(Sentences, JoinAWordThatALineEndWraps) {
  const auto pieces = split_sentences("It is com-\npletely well-\nknown. Yes.");
  EXPECT_EQ(pieces.at(0).text, "It is completely well-known.");
  EXPECT_EQ(pieces.at(1).line, 3);
}

TEST(Sentences, KnowTheirLinesAndPauses) {
  const auto pieces = split_sentences("\nTitle\r\n \r\nOne is\nwrapped. Two,\nwith a tail.\n", 15);
  std::vector<std::tuple<std::string, long, Pause>> found;
  found.reserve(pieces.size());
  for (const Piece& piece : pieces) found.emplace_back(piece.text, piece.line, piece.pause);
  EXPECT_EQ(found, (decltype(found){{"Title", 2, Pause::kParagraph},
                                    {"One is wrapped.", 4, Pause::kSentence},
                                    {"Two,", 5, Pause::kClause},
                                    {"with a tail.", 6, Pause::kParagraph}}));
  EXPECT_EQ(split_sentences("猫\nです").at(0).text, "猫です");
  EXPECT_EQ(split_sentences("\x1b[32mDr. Hale").at(0).text, "Dr. Hale");
  EXPECT_TRUE(split_sentences(" \n\n").empty());
}

TEST(Sentences, LongOnesAreCutAtClauseMarksThenSpaces) {
  expect_cuts("When it rained;|we ran, and hid there", 30);
  expect_cuts("When it rained,|we ran and hid there", 30);
  expect_cuts("aaaa bbbb cccc|dddd eeee ffff", 25);
  expect_cuts("{A B C D E F G H I J}|next", 10);
  EXPECT_EQ(split_sentences(std::string(1000, 'a'), 100).size(), 10);
}

TEST(Sentences, LoseNothingAndKeepToTheLimit) {
  const auto without_spaces = [](std::string text) {  // Or the hyphens that wrap words.
    std::erase_if(text, [](char c) { return c == ' ' || c == '\n' || c == '-'; });
    return text;
  };
  std::mt19937 random(1);
  for (int trial = 0; trial < 2000; ++trial) {
    const std::string text = testing::random_text(random);
    const std::size_t max_length = 1 + random() % 30;
    std::string joined;
    for (const Piece& piece : split_sentences(text, max_length)) {
      std::u32string letters = to_utf32(piece.text);
      EXPECT_FALSE(letters.empty()) << text;
      std::erase_if(letters, is_mark);  // Which stay with their base.
      EXPECT_LE(letters.size(), max_length) << text;
      joined += piece.text;
    }
    EXPECT_EQ(without_spaces(joined), without_spaces(text));
  }
}

TEST(Sentences, AFootnoteMarkStaysWithItsSentenceAndIsNotSaid) {
  for (const std::string mark : {"[4]", "[4][12]", "[3, 4]", "⁴", "[citation needed]"}) {
    const std::vector<Piece> pieces =
        split_sentences("The bridge fell." + mark + " It was rebuilt.", 200, "en");
    ASSERT_EQ(pieces.size(), 2) << mark;
    EXPECT_EQ(pieces[1].text, "It was rebuilt.");
    EXPECT_EQ(Frontend({.language = "en"}).clean(pieces[0].text).text, "the bridge fell.");
  }
  EXPECT_EQ(Frontend({.language = "en"}).clean("Paris[2] has x[2], see [3]").text,
            "paris has x[two], see [three]");
}

TEST(Sentences, AShortenedWordBeforeItsNumberEndsNone) {
  EXPECT_EQ(split_sentences("Véase la pág. 4 del libro. Hay más.", 200, "es").size(), 2);
  EXPECT_EQ(split_sentences("Es el fin. 4 personas vienen.", 200, "es").size(), 2);
}

}  // namespace
}  // namespace tacodca::text
