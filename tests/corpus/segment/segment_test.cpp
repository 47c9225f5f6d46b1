#include "corpus/segment/segment.h"

#include <fmt/format.h>

#include <map>
#include <utility>

#include "corpus/segment/script.h"
#include "io/file.h"
#include "tests/corpus/test_corpus.h"

namespace tacodca::corpus {
namespace {

/// A made-up language, in which each letter is a chord, and a voice that reads it.
class ChordReading {
 public:
  /// 10 ms is no whole number of samples, so times that are counted in frames would drift.
  static constexpr int kRate = 8050;

  ChordReading() {
    struct Chord {
      char letter;
      double low_hz, high_hz, level;
    };
    for (const auto& [letter, low_hz, high_hz, level] : std::vector<Chord>{{'a', 750, 1250, 0.3},
                                                                           {'e', 500, 1800, 0.25},
                                                                           {'i', 320, 2100, 0.25},
                                                                           {'o', 520, 900, 0.3},
                                                                           {'m', 220, 1000, 0.08},
                                                                           {'n', 250, 1500, 0.08},
                                                                           {'l', 380, 1150, 0.15},
                                                                           {'b', 130, 180, 0.04},
                                                                           {'k', 1900, 2300, 0.03},
                                                                           {'s', 3100, 3600, 0.1}}) {
      std::vector<float>& sound = sounds_[letter];
      for (int index = 0; index < kRate / 10; ++index) {
        const double turns = 2 * std::numbers::pi * index / kRate;
        const double breath = static_cast<double>(random_() % 1000) / 2000 - 0.25;
        sound.push_back(
            static_cast<float>(level * (std::sin(low_hz * turns) + std::sin(high_hz * turns) + breath)));
      }
    }
  }

  std::string sentence(int words = 7) {
    std::string text;
    for (int word = 0; word < words; ++word) {
      for (auto syllables = 2 + random_() % 2; syllables > 0; --syllables)
        text += {"mnlbks"[random_() % 6], "aeio"[random_() % 4]};
      text += word + 1 < words ? " " : ". ";
    }
    text[0] = static_cast<char>(std::toupper(text[0]));
    return text;
  }

  /// Returns when it was said.
  AudioSpan say(const std::string& text) {
    AudioSpan span{.start = wave.seconds()};
    for (const char c : text) {
      const auto sound = sounds_.find(static_cast<char>(std::tolower(c)));
      if (sound != sounds_.end())
        wave.samples.insert(wave.samples.end(), sound->second.begin(),
                            sound->second.end() - 100 - random_() % 300);
    }
    span.end = wave.seconds();
    wave.samples.resize(wave.samples.size() + kRate / 5 + random_() % kRate);
    return span;
  }

  /// The sound of each letter, held as a note is.
  void hum(const std::string& text) {
    for (const char c : text) {
      const auto sound = sounds_.find(static_cast<char>(std::tolower(c)));
      for (int beat = 0; sound != sounds_.end() && beat < 16; ++beat)
        wave.samples.insert(wave.samples.end(), sound->second.begin(), sound->second.end());
    }
    say("");
  }

  audio::Wave wave{kRate, {}};

 private:
  std::mt19937 random_{1};
  std::map<char, std::vector<float>> sounds_;
};

TEST(Segment, KeepsEachSentenceThatWasReadAndListsTheRest) {
  const TestCorpus corpus;
  ChordReading reading;
  std::vector<std::pair<std::string, AudioSpan>> expected;
  std::string book;
  for (int unread = 0; unread < 150; ++unread) book += reading.sentence();
  book += "\n\n";
  for (int preamble = 0; preamble < 2; ++preamble) reading.say(reading.sentence());
  std::string skipped;
  for (int index = 0; index < 45; ++index) {
    if (index == 23) corpus.write("audio/part 2.wav", std::exchange(reading.wave, {ChordReading::kRate, {}}));
    std::string sentence = index == 30 ? "Sabelino. " : reading.sentence(index == 29 ? 28 : 7);
    if (index == 5) sentence.insert(sentence.find(' '), " <&>");
    if (index != 18) book += sentence;
    if (index == 9) {
      skipped = sentence;
      continue;
    }
    if (index == 13) reading.say(sentence.substr(0, sentence.size() / 2));
    if (index == 35) reading.say(sentence);
    const AudioSpan span = reading.say(sentence);
    if (index != 18) expected.emplace_back(sentence.substr(0, sentence.size() - 1), span);
  }
  corpus.write("audio/part 10.wav", reading.wave);
  corpus.write("book.txt", book);

  const Segmentation result = find_segments(corpus.path("audio"), corpus.path("book.txt"));
  ASSERT_EQ(result.segments.size(), expected.size()) << describe(result);
  for (std::size_t index = 0; index < expected.size(); ++index) {
    const auto& [text, span] = expected[index];
    EXPECT_EQ(result.segments[index].text, text);
    EXPECT_NEAR(result.segments[index].span.start, span.start - 0.15, 0.151) << text;
    EXPECT_NEAR(result.segments[index].span.end, span.end + 0.2, 0.2) << text;
  }
  ASSERT_EQ(result.unused_text.size(), 2);
  EXPECT_EQ(result.unused_text[1].text + ' ', skipped);
  EXPECT_EQ(result.unused_text[1].line, 3);
  ASSERT_EQ(result.unused_sound.size(), 4);
  EXPECT_EQ(result.unused_sound[0].reason, "not in the text");
  EXPECT_EQ(result.unused_sound[3].reason, "said again");

  write_segments(result, corpus.path("clips"));
  const CheckResult checked =
      corpus.check({"data.path=" + corpus.path("clips").string()}, {.features = false});
  EXPECT_EQ(checked.utterances(), expected.size());
  const Segment& last = result.segments.back();
  const audio::Wave clip = audio::read_audio(corpus.path("clips/wavs/" + last.id + ".wav"));
  EXPECT_NEAR(clip.seconds(), last.span.end - last.span.start, 1e-3);
  EXPECT_NEAR(clip.samples[4000],
              reading.wave.samples[std::lround(last.span.start * ChordReading::kRate) + 4000], 1e-4);
  EXPECT_TRUE(contains(error_of([&] { require_empty_folder(corpus.path("clips")); }), "not an empty folder"));
}

TEST(Segment, APassageThatIsWrittenAndReadTwiceIsKeptTwiceAndMusicIsNot) {
  const TestCorpus corpus;
  ChordReading reading;
  Strings passage(40);
  for (std::string& sentence : passage) sentence = reading.sentence();
  std::string book;
  for (int turn = 0; turn < 2; ++turn) {
    for (const std::string& sentence : passage) {
      reading.say(sentence);
      book += sentence;
    }
  }
  reading.hum("Malo");
  corpus.write("long.wav", reading.wave);
  corpus.write("book.txt", book + "Malo.");
  const Segmentation result = find_segments(corpus.path("long.wav"), corpus.path("book.txt"));
  std::string kept;
  for (const Segment& segment : result.segments) kept += segment.text + ' ';
  EXPECT_EQ(kept, book);
  ASSERT_EQ(result.unused_sound.size(), 1);
  EXPECT_EQ(result.unused_sound[0].reason, "not in the text");
}

TEST(Segment, RefusesTheWrongTextAndTooLittleSpeech) {
  const TestCorpus corpus;
  ChordReading reading;
  std::string other;
  for (int index = 0; index < 30; ++index) {
    reading.say(reading.sentence());
    other += reading.sentence();
    if (index == 2) corpus.write("short.wav", reading.wave);
  }
  corpus.write("long.wav", reading.wave);
  corpus.write("other.txt", other);
  corpus.write("empty.txt", "* * *\n");
  const auto refusal = [&](const char* audio, const char* text) {
    return error_of([&] { find_segments(corpus.path(audio), corpus.path(text)); });
  };
  EXPECT_TRUE(contains(refusal("long.wav", "other.txt"), "other.txt: no passage of it fits"));
  EXPECT_TRUE(contains(refusal("short.wav", "other.txt"), "under 30 s"));
  EXPECT_TRUE(contains(refusal("long.wav", "empty.txt"), "has no words"));
  EXPECT_TRUE(contains(refusal("other.txt", "long.wav"), "the audio first"));
  EXPECT_TRUE(contains(refusal("lost.wav", "other.txt"), "lost.wav: cannot read"));
}

TEST(Script, KeepsTheWordsAsWrittenAndSpellsThemAsSpoken) {
  const std::string text = "— Dr. Hale paid $2, all — ça. Да!";
  const Script script = read_script(text, "en");
  EXPECT_EQ(text_of(script), text);
  Strings letters;
  for (const ScriptWord& word : script)
    letters.push_back(word.letters + std::array{"", ",", "."}[static_cast<int>(word.after)]);
  EXPECT_EQ(letters, (Strings{"doctor", "hale", "paid", "twodolars,", "al,", "ca.", "da."}));
  EXPECT_EQ(read_script("well-known", "en").at(0).after, Break::kNone);
  EXPECT_EQ(read_script("你好，朋友。", "zh").at(1).letters, "hao");
}

TEST(Script, TakesOnlyTheWordsOfSubtitlesAndKnowsTheirLines) {
  const TestCorpus corpus;
  corpus.write(
      "a.srt",
      "1\n00:00:01,000 --> 00:00:02,000\n<i>The gate</i>\n\n2\n00:00:02,000 --> 00:00:03,000\nis open.\n\n"
      "3\n00:00:04,000 --> 00:00:05,000\n[wind] Go.\n");
  const Script script = read_script_file(corpus.path("a.srt"), "auto", "en");
  EXPECT_EQ(text_of(script), "The gate is open. Go.");
  EXPECT_EQ(script.at(1).after, Break::kNone);
  EXPECT_EQ(script.back().line, 10);
}

TEST(ReviewPage, BeginsWithTheClipThatHasTheWorstStretch) {
  const std::string page = review_page(
      {.segments = {{.id = "fair", .score = 0.8, .misfit = 5}, {.id = "slip", .score = 1, .misfit = 25}},
       .sound_seconds = 1},
      "/a");
  EXPECT_LT(page.find("slip.wav"), page.find("fair.wav"));
}

TEST(ReviewPage, TextAndNamesStayText) {
  const AudioSpan span{"/a/\"x\" <b>#1.wav", 1, 2};
  const std::string page = review_page(
      {{{"id", span, "<img src=x> & so"}}, {{span, "said again"}}, {{3, "<script>"}}, 2, 1}, "/a/out");
  for (const char* part : {"&lt;img src=x> &amp; so", "&lt;script>", "src=\"wavs/id.wav\"",
                           "src=\"../%22x%22%20%3Cb%3E%231.wav#t=1.00,2.00\""})
    EXPECT_TRUE(contains(page, part));
  EXPECT_FALSE(contains(page, "<b>"));
}

}  // namespace
}  // namespace tacodca::corpus
