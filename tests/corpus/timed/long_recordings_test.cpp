#include <fmt/format.h>

#include "audio/mel.h"
#include "check/init.h"
#include "corpus/timed/join_cues.h"
#include "tests/corpus/test_corpus.h"

namespace tacodca::corpus {
namespace {

using Spans = std::vector<std::pair<double, double>>;

/// Babble in the given spans of seconds, and silence between them.
audio::Wave talk(const Spans& spans) {
  audio::Wave wave{8000, {}};
  for (const auto& [start, end] : spans) {
    wave.samples.resize(std::lround(start * 8000));
    const audio::Wave phrase = babble(wave.samples.size(), end - start, 8000);
    wave.samples.insert(wave.samples.end(), phrase.samples.begin(), phrase.samples.end());
  }
  wave.samples.resize(wave.samples.size() + 4000);
  return wave;
}

/// "START-END text" for each clip, to a tenth of a second.
Strings cuts_of(const CheckResult& result) {
  std::vector<data::Utterance> clips = all_utterances(result);
  std::ranges::sort(clips, {}, &data::Utterance::segment_start_seconds);
  Strings cuts;
  for (const data::Utterance& clip : clips)
    cuts.push_back(
        fmt::format("{:.1f}-{:.1f} {}", clip.segment_start_seconds, clip.segment_end_seconds, clip.written));
  return cuts;
}

const Spans kPhrases = {{0.65, 2.55}, {3.35, 4.45}, {5.15, 5.55}};
/// Late, with a cue that ends inside a sentence and one that holds the end of another.
constexpr std::string_view kLooseSubtitles =
    "1\n00:00:00,900 --> 00:00:01,900\nThe gate is\n\n2\n00:00:01,900 --> 00:00:04,900\nopen now. Go on "
    "up.\n\n"
    "3\n00:00:05,400 --> 00:00:07,000\nYes.\n";
const Strings kSentenceCuts = {"0.5-2.8 The gate is open now.", "3.2-4.7 Go on up.", "5.0-5.8 Yes."};

TEST(LongRecording, CuesBecomeSentencesCutInPausesHoweverTheFilesAreNamed) {
  for (const auto& [name, given] :
       std::vector<std::pair<std::string, std::string>>{{"talk.srt", ""},
                                                        {"TALK.en-GB.srt", ""},
                                                        {"talk.wav.srt", "talk.wav"},
                                                        {"subtitles/talk.srt", ""},
                                                        {"captions.srt", ""},
                                                        {"captions.txt", ""},
                                                        {"talk.srt", "talk.srt"}}) {
    const TestCorpus corpus;
    corpus.write("talk.wav", talk(kPhrases));
    corpus.write(name, kLooseSubtitles);
    const CheckResult result =
        corpus.check({"data.path=" + corpus.path(given).string()}, {.features = false});
    EXPECT_EQ(cuts_of(result), kSentenceCuts) << name;
    EXPECT_EQ(left_out(result), Strings{}) << name;
    EXPECT_EQ(result.corpora[0].layout, "SRT");
  }
}

TEST(LongRecording, LabelsAndTablesAreCutExactly) {
  for (const auto& [name, text] : std::vector<std::pair<std::string, std::string>>{
           {"talk.txt", "0.6\t2.0\tThe gate\n3.3\t4.5\tGo on.\n"},
           {"Labels 1.txt", "0.6\t2.0\tThe gate\n3.3\t4.5\tGo on.\n"},
           {"metadata.csv", "talk|0.6|2.0|The gate\ntalk|3.3|4.5|Go on.\n"}}) {
    const TestCorpus corpus;
    corpus.write("talk.wav", talk(kPhrases));
    corpus.write(name, text);
    EXPECT_EQ(cuts_of(corpus.check({}, {.features = false})), (Strings{"0.6-2.0 The gate", "3.3-4.5 Go on."}))
        << name;
  }
}

TEST(LongRecording, ClipsThatAreAlreadyCutStayWhole) {
  const TestCorpus corpus;
  corpus.add_clips({"a1.wav", "a2.wav"});
  const Strings whole = {"0.0-0.0 Go.", "0.0-0.0 No."};
  corpus.write("a1.txt", "Go.");
  corpus.write("a2.txt", "No.");
  corpus.write("a1.srt", "1\n00:00:00,100 --> 00:00:00,300\ngo\n");
  EXPECT_EQ(cuts_of(corpus.check()), whole);
  corpus.write("metadata.csv", "file|start|end|text\na1|0.0|0.4|Go.\na2|341.2|341.7|No.\n");
  EXPECT_EQ(cuts_of(corpus.check()), whole);
}

TEST(LongRecording, WhatCannotBeReadIsNamedWithItsRemedy) {
  const TestCorpus corpus;
  corpus.write("talk.wav", talk(kPhrases));
  EXPECT_TRUE(contains(corpus.refusal({"data.max_seconds=2"}), "tacodca segment"));
  corpus.write("talk.txt", "The gate is open now. Go on up. Yes.");
  EXPECT_TRUE(contains(
      error_of([&] { initial_recipe(corpus.path(), corpus.path("r.toml"), {"data.max_seconds=2"}, 1); }),
      "talk.txt\" -o clips"));
  corpus.write("talk.en.srt", kLooseSubtitles);
  EXPECT_EQ(cuts_of(corpus.check({"data.max_seconds=3"})), kSentenceCuts);
  corpus.write("talk.fr.srt", kLooseSubtitles);
  EXPECT_TRUE(contains(corpus.check({"data.max_seconds=3"}).problems.at(0).message,
                       "both talk.en.srt and talk.fr.srt"));
  corpus.write("metadata.csv", "talk|600|2000|The gate\ntalk|3300|4500|Go on.\n");
  EXPECT_TRUE(contains(corpus.refusal(), "start_ms"));
}

TEST(LongRecording, InitGivesTheCommandThatCutsItHoweverLongItsTextIs) {
  const TestCorpus corpus;
  corpus.write("one.wav", talk(kPhrases));
  corpus.write("two.wav", talk(kPhrases));
  corpus.write("README.txt", "Two chapters.");
  const auto advice = [&] {
    return error_of([&] { initial_recipe(corpus.path(), corpus.path("r.toml"), {"data.max_seconds=2"}, 1); });
  };
  const auto command = [&](const char* text) {
    return fmt::format(R"(`tacodca segment "{}" "{}" -o clips`)", corpus.path().string(),
                       corpus.path(text).string());
  };
  EXPECT_TRUE(contains(advice(), "save their text as book.txt"));
  for (const int bytes : {100, 20'000, 300'000}) {
    corpus.write("one.txt", std::string(bytes, 'a'));
    EXPECT_TRUE(contains(advice(), command("one.txt")));
  }
  corpus.write("two.txt", "Go on.");
  EXPECT_TRUE(contains(advice(), "join their texts"));
  std::filesystem::remove(corpus.path("one.txt"));
  std::filesystem::rename(corpus.path("two.txt"), corpus.path("novel.txt"));
  EXPECT_TRUE(contains(advice(), command("novel.txt")));
  EXPECT_FALSE(contains(advice(), "not read"));
}

TEST(LongRecording, IsDecodedOnceForAllItsClips) {
  const TestCorpus corpus;
  corpus.write("talk.wav", talk(kPhrases));
  corpus.write("talk.srt", kLooseSubtitles);
  const CheckResult result = corpus.check();
  const CheckResult again = corpus.check();
  EXPECT_EQ(cuts_of(again), kSentenceCuts);
  EXPECT_EQ(again.features_computed, 0);

  // With the cache gone, asking for one clip is enough for the others not to need the file.
  const std::vector<data::Utterance> clips = all_utterances(result);
  const audio::Spectrogram last = result.dataset.mel(clips[2]);
  std::filesystem::remove_all(corpus.path("../cache"));
  result.dataset.mel(clips[0]);
  result.dataset.samples(clips[0]);
  std::filesystem::remove(corpus.path("talk.wav"));
  EXPECT_EQ(result.dataset.mel(clips[2]).values, last.values);
  EXPECT_EQ(audio::MelExtractor({})(result.dataset.samples(clips[2])).values, last.values);
}

/// The clips, and then the problems' kinds, that cues give among these pauses.
Strings joined_cues(const std::vector<std::tuple<double, double, std::string>>& cues,
                    const std::vector<audio::Pause>& pauses) {
  std::vector<Row> rows;
  int number = 0;
  for (const auto& [start, end, text] : cues) {
    const Cue cue{number++, 0.7};
    if (!text.empty()) rows.push_back({.text = text, .start_seconds = start, .end_seconds = end, .cue = cue});
  }
  std::vector<Problem> problems;
  join_cues(rows, pauses, problems);
  Strings found;
  for (const Row& row : rows)
    found.push_back(fmt::format("{:g}-{:g} {}", row.start_seconds, row.end_seconds, row.text));
  for (const Problem& problem : problems) found.push_back(problem.kind);
  return found;
}

TEST(JoinCues, NeverCutsWhereThereIsNoPause) {
  EXPECT_EQ(joined_cues({{0, 2, "Go on."}, {2, 4, "Ask Dr."}, {4, 6, "Hale."}}, {{0, 0}, {3.9, 4.1}, {6, 6}}),
            Strings{"0-6 Go on. Ask Dr. Hale."});
  EXPECT_EQ(
      joined_cues({{0, 2, "Go."}, {2, 4, "And"}, {4, 6, ""}, {30, 31, "No."}}, {{0, 0}, {2, 2.2}, {9, 9}}),
      (Strings{"0-2.1 Go.", "no_pause", "bad_segment"}));
}

TEST(JoinCues, ALongSentenceIsCutAtItsClause) {
  EXPECT_EQ(joined_cues({{0, 4, "a"}, {4, 8, "b,"}, {8, 11, "c"}, {11, 15, "d."}},
                        {{0, 0}, {3.8, 4.2}, {8, 8.2}, {11, 11.3}, {15, 15}}),
            (Strings{"0-8.1 a b,", "8.1-15 c d."}));
}

}  // namespace
}  // namespace tacodca::corpus
