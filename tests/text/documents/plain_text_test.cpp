#include "text/documents/plain_text.h"

#include <gtest/gtest.h>

#include <random>

#include "tests/support/error_of.h"
#include "tests/text/documents/reading.h"
#include "text/documents/live_text.h"

namespace tacodca::text {
namespace {

using testing::english_voice;
using testing::Lines;

Lines sentences_of(std::string_view raw, const Frontend& voice = english_voice()) {
  Lines written;
  for (const Sentence& sentence : prepare_document(voice, raw).sentences)
    written.push_back(sentence.piece.raw);
  return written;
}

TEST(PlainText, EachItemOfAListIsASentenceWithItsNumber) {
  EXPECT_EQ(testing::said(prepare_document(english_voice(), "To do:\n1. Feed the cat\n2. Lock up")),
            (Lines{"to do:", "one. feed the cat", "two. lock up"}));
  const std::string long_line = "these are the things that you asked me to remind you of at noon";
  EXPECT_EQ(sentences_of(long_line + "\r\n1) " + long_line + "\r\n  2) **last**"),
            (Lines{long_line, "1) " + long_line, "2) last"}));
  EXPECT_EQ(sentences_of("## " + long_line + "\nbuy:\n- 5 eggs,\n* milk\n  • tea\n- [x] jam"),
            (Lines{long_line, "buy:", "5 eggs,", "milk", "tea", "jam"}));
  EXPECT_EQ(sentences_of("> [!NOTE]\n> **Done.** Run:\n```sh\nmake\n```"), (Lines{"Done.", "Run:", "make"}));
}

TEST(PlainText, AShortLineWithNoStopIsASentence) {
  EXPECT_EQ(sentences_of("milk\neggs\nbrown bread"), (Lines{"milk", "eggs", "brown bread"}));
  EXPECT_EQ(sentences_of("Kitchen lights are all switched off\nGarage door is open"),
            (Lines{"Kitchen lights are all switched off", "Garage door is open"}));
  EXPECT_EQ(
      sentences_of("The living room lights are now switched on and set to half\nThe door is shut").size(), 2);
  const Document document = prepare_document(english_voice(), "One\nTwo\n\nThree");
  EXPECT_EQ(document.sentences[0].piece.pause, Pause::kSentence);
  EXPECT_EQ(document.sentences[1].piece.pause, Pause::kParagraph);
  EXPECT_EQ(document.sentences[2].piece.line, 4);
}

TEST(PlainText, ProseIsUnharmed) {
  for (const char* prose :
       {"It was late in the evening when the letter was handed over to Captain\nWentworth, who read it.",
        "He had looked for it in every room of the house, and found it on page\n12. Nobody else had.",
        "It ran down to\nthe river.", "She wrote to the\nKing.", "Ask Dr.\nHale,\nplease.",
        "It is com-\npletely so.",
        "The story was printed in the spring of that year, and again for\nThe Times.",
        "He [sic](and she) took a[1](x), 2**8 and 3 * 4 from AT&T; R&D & co; see https://example.com/a."}) {
    Lines expected;
    for (const Piece& piece : split_sentences(prose, kDefaultPieceLength, "en"))
      expected.push_back(piece.text);
    EXPECT_EQ(sentences_of(prose), expected);
  }
}

TEST(PlainText, ALinkIsItsWordsAndAReferenceItsCharacter) {
  EXPECT_EQ(
      sentences_of("See [the guide](https://example.com/a_(b)?c=D.E \"A title\"). ![A cat](cat.png) sat."),
      (Lines{"See the guide.", "A cat sat."}));
  EXPECT_EQ(sentences_of("It&#x27;s Tom&rsquo;s &amp; Jo&#39;s&nbsp;&quot;cat&quot;"),
            Lines{"It's Tom’s & Jo's \"cat\""});
}

TEST(PlainText, BracesThatHoldNoPhonesArePunctuation) {
  for (const char* input : {"characters", "flite"}) {
    const Frontend voice = english_voice(input);
    EXPECT_EQ(sentences_of("The set {1, 2} is small.", voice), Lines{"The set (1, 2) is small."});
    EXPECT_EQ(sentences_of(R"(Send {"id": {"n": 5}} to {name} or {n}.)", voice),
              Lines{R"(Send ("id": ("n": 5)) to (name) or (n).)"});
  }
  const Frontend voice = english_voice("flite");
  for (const char* phones : {"I {R EH1 D} it.", "I {r eh d} it.", "I {ɹˈɛd} it.", "A {kæt}."})
    EXPECT_EQ(sentences_of(phones, voice), Lines{phones});
  EXPECT_TRUE(
      testing::contains(testing::error_of([&] { sentences_of("I {R EH1 Q9} it.", voice); }), "not trained"));
  EXPECT_EQ(sentences_of("a {laugh}", Frontend({.symbols = {"a", " ", "@laugh"}})), Lines{"a {laugh}"});
}

TEST(PlainText, AReplyIsReadAlikeWholeAndInPieces) {
  const Lines parts{"To do:",    "\n",         "\n",
                    "\n\n",      "1. ",        "2. ",
                    "\n- ",      "\n## ",      "Feed it ",
                    "milk",      " ",          "Done. ",
                    "**",        "{1, 2}",     "{R EH1 D}",
                    "It&#x27;s", "[a b](x.y)", "[a",
                    "&",         "Why?",       "The lamp in the hall is switched on"};
  const Frontend voice = english_voice("flite");
  const auto read = [](const Sentence& sentence) {
    return std::tie(sentence.piece.raw, sentence.piece.ids, sentence.piece.pause);
  };
  std::mt19937 random(1);
  for (int trial = 0; trial < 300; ++trial) {
    std::string whole = "Go ";
    for (int count = 0; count < 10; ++count) whole += parts[random() % parts.size()];
    whole += "\nNow end";
    LiveText live(voice, {});
    std::vector<Sentence> heard;
    for (std::size_t first = 0, size = 0; first < whole.size(); first += size) {
      size = 1 + random() % 6;
      std::ranges::move(live.add(whole.substr(first, size), /*will_flush=*/true), std::back_inserter(heard));
    }
    std::ranges::move(live.finish(), std::back_inserter(heard));
    EXPECT_TRUE(std::ranges::equal(heard, prepare_document(voice, whole).sentences, {}, read, read)) << whole;
  }
}

}  // namespace
}  // namespace tacodca::text
