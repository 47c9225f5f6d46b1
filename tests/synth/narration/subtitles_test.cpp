#include "synth/subtitles.h"

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <random>

#include "synth/timestamps.h"
#include "text/unicode.h"

namespace tacodca::synth {
namespace {

std::vector<TimedWord> evenly_timed(std::string_view sentence, double seconds_each) {
  std::vector<TimedWord> words;
  for (const std::string_view word : text::split(sentence, ' ')) {
    const double start = seconds_each * static_cast<double>(words.size());
    words.push_back({std::string(word) + ' ', start, start + seconds_each});
  }
  return words;
}

std::vector<std::string> cue_texts(std::string_view sentence) {
  std::vector<std::string> texts;
  for (const Cue& cue : readable_cues(evenly_timed(sentence, 0.3), 100)) texts.push_back(cue.text);
  return texts;
}

TEST(Subtitles, CuesAndLinesBreakAtClauses) {
  EXPECT_EQ(cue_texts("$162, please."), std::vector<std::string>{"$162, please."});
  EXPECT_EQ(
      cue_texts(
          "When the ferry had left the harbour, the wind rose from the west; nobody on deck said a word, "
          "and the gulls turned back to the land."),
      (std::vector<std::string>{"When the ferry had left the harbour,\nthe wind rose from the west;",
                                "nobody on deck said a word,\nand the gulls turned back to the land."}));
  EXPECT_EQ(cue_texts("We carried the ladder over to the old garden wall."),
            std::vector<std::string>{"We carried the ladder over\nto the old garden wall."});
}

TEST(Subtitles, EveryWordIsShownOnceWithinTheLimits) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 200; ++trial) {
    std::string sentence = "x";
    for (unsigned count = random() % 60; count > 0; --count)
      sentence += (random() % 6 == 0 ? ", " : " ") + std::string(1 + random() % 14, 'x');
    const std::vector<TimedWord> words = evenly_timed(sentence, trial % 2 == 0 ? 0.2 : 1.5);
    std::string shown;
    double reached = 0;
    for (const Cue& cue : readable_cues(words, words.back().end + 0.1)) {
      const std::vector<std::string_view> lines = text::split(cue.text, '\n');
      EXPECT_LE(lines.size(), 2);
      for (const std::string_view line : lines) {
        EXPECT_LE(line.size(), kMaxCueColumns);
        shown += (shown.empty() ? "" : " ") + std::string(line);
      }
      EXPECT_TRUE(reached <= cue.start && cue.start < cue.end &&
                  cue.end - cue.start <= kMaxCueSeconds + 1e-9);
      reached = cue.end;
    }
    EXPECT_EQ(shown, sentence);
  }
}

TEST(Subtitles, TextStaysText) {
  const std::vector<Cue> cues{{"<i>a</i> -->\n{\\an8} &lt;", 3599.9995, 3601}};
  EXPECT_EQ(SubtitleWriter(SubtitleFormat::kWebVtt).add(cues),
            "WEBVTT\n\n01:00:00.000 --> 01:00:01.000\n&lt;i&gt;a&lt;/i&gt; --&gt;\n{\\an8} &amp;lt;\n\n");
  SubtitleWriter srt(SubtitleFormat::kSrt);
  srt.add(cues);
  EXPECT_EQ(
      srt.add(cues),
      "2\n01:00:00,000 --> 01:00:01,000\n<\u2060i>a<\u2060/i> --\u2060>\n{\u2060\\\u2060an8} &\u2060lt;\n\n");
}

TEST(Timestamps, AFileWrittenInPartsIsTheJsonOfTheWhole) {
  for (const int count : {0, 1, 3}) {
    TimestampWriter writer;
    std::string file;
    nlohmann::ordered_json expected{{"version", 1}, {"words", nlohmann::json::array()}};
    for (int i = 0; i < count; ++i) {
      file += writer.add(std::vector<TimedWord>{{"\"a\n", 0.5, 1, i}});
      expected["words"].push_back({{"word", "\"a\n"}, {"start", 0.5}, {"end", 1.0}, {"line", i}});
    }
    for (int i = 1; i < count; ++i) expected["marks"].push_back({{"name", "m"}, {"time", 0.25}});
    file += writer.add({}, std::vector<TimedMark>(std::max(0, count - 1), {"m", 0.25}));
    file += writer.finish();
    EXPECT_EQ(file, expected.dump(1) + '\n');
  }
}

}  // namespace
}  // namespace tacodca::synth
