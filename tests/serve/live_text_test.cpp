#include "synth/live_text.h"

#include <gtest/gtest.h>

#include "tests/support/error_of.h"
#include "text/unicode.h"

namespace tacodca::synth {
namespace {

using Sentences = std::vector<std::string>;

const text::Frontend& english_letters() {
  static const text::Frontend frontend = [] {
    text::Frontend letters({.language = "en"});
    letters.set_symbols(
        text::SymbolTable::from_tokens(letters.clean("abcdefghijklmnopqrstuvwxyz .,你好").tokens));
    return letters;
  }();
  return frontend;
}

Sentences as_written(const text::Speech& speech) {
  Sentences sentences;
  for (const text::SpeechPiece& piece : speech.pieces) sentences.push_back(piece.raw);
  return sentences;
}

TEST(LiveText, CutsAsTheWholeTextIsCutHoweverItComes) {
  const std::string whole =
      "Dr. Hale paid $3.50 on Oak St. It rained. See St. Italo, No. 5 in the café. Done";
  const std::u32string characters = text::to_utf32(whole);
  for (const std::size_t size : {1, 2, 3, 7, 100}) {
    LiveText live(english_letters(), {});
    Sentences heard;
    for (std::size_t first = 0; first < characters.size(); first += size)
      std::ranges::copy(as_written(live.add(text::to_utf8(characters.substr(first, size)))),
                        std::back_inserter(heard));
    std::ranges::copy(as_written(live.finish()), std::back_inserter(heard));
    EXPECT_EQ(heard, as_written(text::prepare_speech(english_letters(), whole))) << size;
  }
}

TEST(LiveText, NeedsNoSpacesInAScriptThatHasNone) {
  EXPECT_EQ(as_written(LiveText(english_letters(), {}).add("你好。你")), Sentences{"你好。"});
}

TEST(LiveText, APauseGivesOutOnlyWhatLooksFinished) {
  const auto flushed = [](std::string_view so_far, std::string_view rest) {
    LiveText live(english_letters(), {});
    EXPECT_TRUE(live.add(so_far).pieces.empty());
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

TEST(LiveText, SaysWhatItCanAndRefusesAfterwards) {
  LiveText live(english_letters(), {});
  EXPECT_TRUE(testing::contains(testing::error_of([&] { live.check(); }), "nothing to say"));
  EXPECT_EQ(live.finish("Say привет. Go on.").pieces.size(), 2);
  EXPECT_TRUE(testing::contains(testing::error_of([&] { live.check(); }), "привет"));
}

}  // namespace
}  // namespace tacodca::synth
