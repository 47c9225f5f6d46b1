#include "corpus/segment/segment.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <optional>
#include <utility>

#include "corpus/segment/aligner.h"
#include "corpus/segment/letter_model.h"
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

  /// With an accent, the letters have one another's chords, so that the first model cannot follow.
  explicit ChordReading(bool has_an_accent = false) {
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
    if (!has_an_accent) return;
    for (const char* pair : {"ai", "eo", "kl"}) std::swap(sounds_[pair[0]], sounds_[pair[1]]);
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
  AudioSpan say(const std::string& text, std::optional<double> pause_seconds = {}) {
    AudioSpan span{.start = wave.seconds()};
    for (const char c : text) {
      const auto sound = sounds_.find(static_cast<char>(std::tolower(c)));
      if (sound != sounds_.end())
        wave.samples.insert(wave.samples.end(), sound->second.begin(),
                            sound->second.end() - 100 - random_() % 300);
    }
    span.end = wave.seconds();
    wave.samples.resize(wave.samples.size() + (pause_seconds ? std::lround(*pause_seconds * kRate)
                                                             : kRate / 5 + random_() % kRate));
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

  void add_noise(float level) {
    std::normal_distribution<float> noise(0, level);
    for (float& sample : wave.samples) sample += noise(random_);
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

Strings texts_of(const Segmentation& result) {
  Strings texts;
  for (const Segment& segment : result.segments) texts.push_back(segment.text);
  return texts;
}

TEST(Segment, KeepsShortPhrasesWithAnAccentInNoiseAndEachClipHasTheWordsOfItsSound) {
  const TestCorpus corpus;
  ChordReading reading(/*has_an_accent=*/true);
  std::vector<std::pair<std::string, AudioSpan>> said;
  std::string list;
  for (int index = 0; index < 60; ++index) {
    std::string phrase = reading.sentence(2 + index % 4);
    phrase.resize(phrase.find('.'));
    said.emplace_back(phrase, reading.say(phrase, 0.25));
    list += phrase + '\n';
  }
  reading.add_noise(0.02F);
  corpus.write("long.wav", reading.wave);
  corpus.write("list.txt", list);
  const Segmentation result =
      find_segments(corpus.path("long.wav"), corpus.path("list.txt"), {.language = "und"});
  EXPECT_GT(result.kept_seconds, 0.9 * result.sound_seconds) << describe(result);
  for (const Segment& segment : result.segments) {
    std::string heard;
    for (const auto& [phrase, span] : said) {
      if (span.end > segment.span.start && span.start < segment.span.end) heard += phrase + ' ';
    }
    EXPECT_EQ(segment.text + ' ', heard);
  }
}

TEST(Segment, ALineThatNobodyWouldReadIsLeftOutAndCostsNoOther) {
  const TestCorpus corpus;
  ChordReading reading;
  Strings sentences(24);
  for (std::string& sentence : sentences) {
    reading.say(sentence = reading.sentence());
    sentence.pop_back();
  }
  corpus.write("long.wav", reading.wave);
  const auto with_line = [&](const std::string& line) {
    Strings lines = sentences;
    lines.insert(lines.begin() + 10, line);
    corpus.write("book.txt", fmt::format("{}\n", fmt::join(lines, "\n")));
    return find_segments(corpus.path("long.wav"), corpus.path("book.txt"), {.language = "und"});
  };
  const std::string url =
      "https://example.org/2024/05/a-long-title?id=31415926535&session=8f14e45fceea167a5a36";
  // This line is mostly words, so it stays in the script, and the search must pass over it.
  const std::string with_url = reading.sentence(20) + url + '.';
  for (const std::string& line :
       Strings{std::string(40, '='), "3f786850e387550fdab836ed7e6dc881de23001b", url, with_url}) {
    const Segmentation result = with_line(line);
    EXPECT_EQ(texts_of(result), sentences) << line;
    ASSERT_EQ(result.unused_text.size(), 1) << line;
    EXPECT_EQ(result.unused_text[0].line, 11);
    EXPECT_EQ(result.unused_text[0].text, line);
  }
}

TEST(LetterModel, DoesNotJudgeAPhraseByWhatItLearntFromThatPhrase) {
  std::mt19937 random(1);
  std::normal_distribution<float> feature;
  std::vector<Phrase> phrases(kFolds);
  std::vector<AlignedPhrase> aligned;
  for (Phrase& phrase : phrases) {
    phrase.fold = static_cast<int>(aligned.size());
    for (int index = 0; index < 100 * kCepstralFeatures; ++index) phrase.features.push_back(feature(random));
    aligned.push_back({&phrase, std::vector(100, letter_state('t' - 'a', 0, kNoLetter)), 25});
  }
  // The first phrase has a sound of its own, and is taken for a letter that no other phrase has.
  for (int frame = 0; frame < 100; ++frame) phrases[0].features[frame * kCepstralFeatures + 20] += 4;
  const State wrong = letter_state('m' - 'a', 0, kNoLetter);
  std::ranges::fill(aligned[0].states, wrong);
  const LetterModel model(aligned, /*with_neighbours=*/true);
  const auto score_in_fold = [&](int fold) {
    phrases[0].fold = fold;
    const std::vector<float> scores = model.score(phrases[0]);
    float sum = 0;
    for (int frame = 0; frame < 100; ++frame) sum += scores[frame * model.columns() + model.column_of(wrong)];
    return sum / 100;
  };
  EXPECT_GT(score_in_fold(1), -0.1);
  EXPECT_LT(score_in_fold(0), -0.5);
}

TEST(Certainty, IsLowWhereAWordMayLieOnEitherSideOfAPause) {
  const TestCorpus corpus;
  ChordReading reading;
  std::string book;
  const auto read = [&](const std::string& text) {
    reading.say(text, 0.5);
    book += text;
  };
  read("Sabe milo sa ");
  book += "a ";  // It is not said, and fits the sound before the pause as well as that after.
  read("ako nesi bomi. ");
  for (int index = 0; index < 20; ++index) read(reading.sentence());
  corpus.write("long.wav", reading.wave);
  const std::vector<Match> matches =
      align_script(read_phrases(corpus.path("long.wav"), 0), read_script(book, "und"), 1);
  ASSERT_EQ(matches.size(), 22);
  EXPECT_LT(matches[0].end_certainty_frames, 1);
  EXPECT_GT(matches[0].start_certainty_frames, 5);
  for (const Match& match : std::span(matches).subspan(1)) EXPECT_GT(match.end_certainty_frames, 5);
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
  EXPECT_EQ(letters, (Strings{"dakt{r", "heyl", "peyd", "tudal{rz,", "ol,", "ka.", "da."}));
  EXPECT_EQ(read_script("A day", "en").at(0).letters, std::string{kAnyLetter});
  EXPECT_EQ(read_script("Hallo", "de").at(0).letters, "halo");
  EXPECT_EQ(read_script("well-known", "en").at(0).after, Break::kNone);
  EXPECT_EQ(read_script("你好，朋友。", "zh").at(1).letters, "hao");
}

TEST(Script, TakesOnlyTheWordsOfSubtitlesAndKnowsTheirLines) {
  const TestCorpus corpus;
  corpus.write(
      "a.srt",
      "1\n00:00:01,000 --> 00:00:02,000\n<i>The gate</i>\n\n2\n00:00:02,000 --> 00:00:03,000\nis open.\n\n"
      "3\n00:00:04,000 --> 00:00:05,000\n[wind] Go.\n");
  const Script script = read_script_file(corpus.path("a.srt"), "auto", "en").script;
  EXPECT_EQ(text_of(script), "The gate is open. Go.");
  EXPECT_EQ(script.at(1).after, Break::kNone);
  EXPECT_EQ(script.back().line, 10);
}

TEST(Script, LeavesOutRulesAddressesAndIdentifiersButNoLineOfWords) {
  for (std::string line :
       {"* * *", "----", "= = = = = = = =", "a3f9c2d", "commit 3f786850e387550fdab836", "www.example.org",
        "Source: https://example.org/a", "123e4567-e89b-12d3-a456-426614174000", "═════"}) {
    EXPECT_EQ(remove_unspeakable_lines(line).size(), 1);
    EXPECT_EQ(line, std::string(line.size(), ' '));
  }
  for (std::string line : {"1984.", "$1,234,567.89", "« Ah ! »", "I .....", "B2B", "The 21st, 22nd and 23rd.",
                           "The rest of it is at www.example.org.", "Donaudampfschifffahrtsgesellschaft",
                           "他在1984年5月3日和6月7日写了一封很长很长的信。"})
    EXPECT_EQ(remove_unspeakable_lines(line).size(), 0) << line;
}

TEST(Script, ALineEndsASentenceInAListAndNotInWrappedProse) {
  const TestCorpus corpus;
  const auto sentences_in = [&](const std::string& text) {
    corpus.write("a.txt", text);
    return std::ranges::count(read_script_file(corpus.path("a.txt"), "auto", "en").script, Break::kSentence,
                              &ScriptWord::after);
  };
  EXPECT_EQ(sentences_in("IT WAS LATE\r\nWE WENT HOME BY THE RIVER\r\nNOBODY SPOKE\r\n"), 3);
  EXPECT_EQ(sentences_in("It was late,\nand we went home\nNobody spoke"), 2);
  EXPECT_EQ(sentences_in("It was late. We went\nhome by the river, and\nI said nothing."), 2);
  std::string wrapped;
  for (int line = 0; line < 5; ++line)
    wrapped += "it was late when we went home by the river and nobody spoke of it\n";
  EXPECT_EQ(sentences_in(wrapped + "again"), 1);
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
