#include "text/documents/live_text.h"

#include <gtest/gtest.h>

#include "tests/support/error_of.h"
#include "text/unicode.h"

namespace tacodca::text {
namespace {

using Sentences = std::vector<std::string>;

const Frontend& english_letters() {
  static const Frontend frontend = [] {
    Frontend letters({.language = "en"});
    letters.set_symbols(SymbolTable::from_tokens(letters.clean("abcdefghijklmnopqrstuvwxyz .,你好").tokens));
    return letters;
  }();
  return frontend;
}

Sentences as_written(const std::vector<Sentence>& prepared) {
  Sentences sentences;
  for (const Sentence& sentence : prepared) sentences.push_back(sentence.piece.raw);
  return sentences;
}

TEST(LiveText, CutsAsTheWholeTextIsCutHoweverItComes) {
  const std::string whole =
      "Dr. Hale paid $3.50 on Oak St. It rained. See St. Italo, No. 5 in the café. Done";
  const std::u32string characters = to_utf32(whole);
  for (const std::size_t size : {1, 2, 3, 7, 100}) {
    LiveText live(english_letters(), {});
    Sentences heard;
    for (std::size_t first = 0; first < characters.size(); first += size)
      std::ranges::copy(as_written(live.add(to_utf8(characters.substr(first, size)))),
                        std::back_inserter(heard));
    std::ranges::copy(as_written(live.finish()), std::back_inserter(heard));
    EXPECT_EQ(heard, as_written(prepare_document(english_letters(), whole).sentences)) << size;
  }
}

TEST(LiveText, AnySpaceAtTheEndOfAChunkPartsWords) {
  for (const std::string space : {" ", "\u00A0", "\u2003", "\u3000"}) {
    LiveText live(english_letters(), {});
    live.add("Go. It" + space);
    EXPECT_EQ(as_written(live.finish("is")), Sentences{"It is"});
  }
}

TEST(LiveText, NeedsNoSpacesInAScriptThatHasNone) {
  EXPECT_EQ(as_written(LiveText(english_letters(), {}).add("你好。你")), Sentences{"你好。"});
}

TEST(LiveText, APauseGivesOutOnlyWhatLooksFinished) {
  const auto flushed = [](std::string_view so_far, std::string_view rest) {
    LiveText live(english_letters(), {});
    EXPECT_TRUE(live.add(so_far).empty());
    const Sentences first = as_written(live.flush());
    return std::pair(first, as_written(live.finish(rest)));
  };
  EXPECT_EQ(flushed("Let me look.", " It is on."),
            std::pair(Sentences{"Let me look."}, Sentences{"It is on."}));
  EXPECT_EQ(flushed("It is on. Any", "thing else"),
            std::pair(Sentences{"It is on."}, Sentences{"Anything else"}));
  EXPECT_EQ(flushed("It is 21.", "5 degrees."), std::pair(Sentences{}, Sentences{"It is 21.5 degrees."}));
  EXPECT_EQ(flushed("Ask Dr.", " Hale."), std::pair(Sentences{}, Sentences{"Ask Dr. Hale."}));
  EXPECT_EQ(flushed("The li", "ght"), std::pair(Sentences{}, Sentences{"The light"}));
}

TEST(LiveText, PausesInsideANumberOrAnAddressCutNothing) {
  for (const Sentences& chunks : {Sentences{"It is 21", ".", "5 degrees"},
                                  {"Pay $3", ".", "5", "0 now"},
                                  {"See www", ".", "example", ".", "com"},
                                  {"Ask kim@example", ".", "org"},
                                  {"1", ".", " Feed it"},
                                  {"It&#", "x27", ";s on"}}) {
    LiveText live(english_letters(), {});
    std::string whole;
    for (const std::string& chunk : chunks) {
      whole += chunk;
      EXPECT_TRUE(live.add(chunk, /*will_flush=*/true).empty() && live.flush().empty()) << whole;
    }
    EXPECT_EQ(as_written(live.finish()), as_written(prepare_document(english_letters(), whole).sentences));
  }
}

TEST(LiveText, AShortLineIsGivenOutAtItsEnd) {
  LiveText live(english_letters(), {});
  EXPECT_EQ(as_written(live.add("Lights off\n")), Sentences{"Lights off"});
  EXPECT_TRUE(live.add("Door shut\n", /*will_flush=*/true).empty());
  EXPECT_EQ(as_written(live.flush()), Sentences{"Door shut"});
}

TEST(LiveText, SaysWhatItCanAndRefusesAfterwards) {
  LiveText live(english_letters(), {});
  EXPECT_TRUE(testing::contains(testing::error_of([&] { live.check(); }), "nothing to say"));
  EXPECT_EQ(live.finish("Say привет. Go on.").size(), 2);
  EXPECT_TRUE(testing::contains(testing::error_of([&] { live.check(); }), "привет"));
}

}  // namespace
}  // namespace tacodca::text
