#include "text/words.h"

#include <gtest/gtest.h>

#include <random>

#include "text/sentence_feed.h"

namespace tacodca::text {
namespace {

/// "written=tokens" for each word.
std::vector<std::string> words_of(const std::string& raw, const TextSettings& settings = {.language = "en"}) {
  Frontend frontend(settings);
  frontend.set_symbols(SymbolTable::from_tokens(frontend.clean(raw).tokens));
  const SpeechPiece piece = prepare_speech(frontend, raw, {.split = false}).pieces.at(0);
  std::vector<std::string> words;
  for (const Word& word : find_words(frontend, piece)) {
    words.push_back(word.text + "=");
    for (int token = word.first_token; token < word.end_token; ++token)
      words.back() += piece.tokens.at(token);
  }
  return words;
}

TEST(Words, AreAsWrittenHoweverTheyAreRead) {
  EXPECT_EQ(
      words_of("\"Dr. Hale\" paid $3.50 - I {R EH1 D} it."),
      (std::vector<std::string>{"\"Dr.=doctor", "Hale\"=hale", "paid=paid",
                                "$3.50=three dollars, fifty cents", "I=i", "{R EH1 D}=@R@EH1@D", "it.=it"}));
  EXPECT_EQ(words_of("HH AH0 L", {.input = "phones", .phone_split = "spaces"}),
            (std::vector<std::string>{"HH=HH", "AH0=AH0", "L=L"}));
  EXPECT_EQ(words_of("我喜欢音乐。", {}), (std::vector<std::string>{"我=我", "喜欢=喜欢", "音乐。=音乐"}));
  EXPECT_EQ(words_of("Pay $2.", {.input = "flite"}),
            (std::vector<std::string>{"Pay=PEY1", "$2.=TUW1 DAA1LER0Z"}));
}

TEST(Words, StayInStepThroughALongTextThatReadsOtherwiseInContext) {
  std::string raw;
  for (int count = 0; count < 400; ++count) raw += "Henry VIII had $2 million on Nov. 22, so ";
  const std::vector<std::string> words = words_of(raw);
  EXPECT_EQ(words.size(), 400U * 9);
  for (const char* word : {"had=had", "on=on", "so=so"})
    EXPECT_EQ(std::ranges::count(words, word), 400) << word;
}

TEST(SentenceFeed, GivesASentenceOnceItsLineEndsOrTheNextBegins) {
  SentenceFeed feed;
  EXPECT_TRUE(feed.add("Ask Dr.\n").empty());
  EXPECT_EQ(feed.add("Hale now.\n").at(0).text, "Ask Dr. Hale now.");
  EXPECT_TRUE(feed.add("He knows. ").empty());
  EXPECT_EQ(feed.add("And ").at(0).line, 3);
  EXPECT_EQ(feed.finish().at(0).text, "And");
}

TEST(SentenceFeed, CutsAsTheWholeTextIsCut) {
  std::mt19937 random(1);
  const std::vector<std::string> parts{"Go ",       "on, ",  "Dr. ", "Hale\n",       "Stop. ",   "Why? ",
                                       "Title\n\n", "Then ", "3.5 ", "com-\nplete ", "Oak St.\n"};
  for (int trial = 0; trial < 300; ++trial) {
    SentenceFeed feed;
    std::string whole;
    std::vector<Piece> pieces;
    for (int count = 0; count < 12; ++count) {
      const std::string& part = parts[random() % parts.size()];
      whole += part;
      std::ranges::move(feed.add(part), std::back_inserter(pieces));
    }
    std::ranges::move(feed.finish(), std::back_inserter(pieces));
    const auto fields = [](const Piece& piece) { return std::tie(piece.text, piece.line, piece.pause); };
    EXPECT_TRUE(std::ranges::equal(pieces, split_sentences(whole), {}, fields, fields)) << whole;
  }
}

}  // namespace
}  // namespace tacodca::text
