#include <cstring>
#include <nlohmann/json.hpp>

#include "audio/resample.h"
#include "check/probe.h"
#include "check/reference_times.h"
#include "check/split.h"
#include "tests/corpus/test_corpus.h"

namespace tacodca::corpus {
namespace {

std::string float_wav(const audio::Wave& wave) {
  std::string bytes = audio::encode_wav({wave.sample_rate, std::vector<float>(2 * wave.samples.size())});
  const std::size_t format = bytes.find("fmt ") + 8;
  bytes[format] = 3;
  bytes[format + 12] = 4;
  bytes[format + 14] = 32;
  std::memcpy(&bytes[bytes.find("data") + 8], wave.samples.data(), 4 * wave.samples.size());
  return bytes;
}

audio::Wave amplified(audio::Wave wave, float gain) {
  for (float& sample : wave.samples) sample *= gain;
  return wave;
}

TEST(Check, ListsEveryBadRowInOnePass) {
  const TestCorpus corpus;
  const std::string whole = audio::encode_wav(babble(1));
  corpus.write("wavs/zero.wav", "");
  corpus.write("wavs/header.wav", whole.substr(0, whole.find("data") + 8));
  corpus.write("wavs/short.wav", babble(2, 200.0 / 22050));
  corpus.write("wavs/silent.wav", audio::Wave{22050, std::vector<float>(9000)});
  corpus.write("wavs/nan.wav", float_wav(amplified(babble(1), NAN)));
  corpus.write("wavs/cut.wav", whole.substr(0, whole.size() / 2));
  corpus.write("wavs/text.wav", "This is not audio at all, whatever its name may say.");
  corpus.write("wavs/long.wav", babble(3, 1.5));
  corpus.add_clips({"wavs/good.wav", "wavs/dots.wav"});
  corpus.write("metadata.csv",
               "zero|A.\nheader|B.\nshort|C.\nsilent|D.\nnan|E.\ncut|F.\ntext|G.\nlong|H.\nlost|I.\ngood|J.\n"
               "dots|...\ngood.wav|K.\n");
  // The second time, what can be comes from the cache.
  for (int run = 0; run < 2; ++run) {
    const CheckResult result = corpus.check({"data.max_seconds=1"}, {.threads = 3});
    EXPECT_EQ(left_out(result), (Strings{"1 empty_audio", "2 empty_audio", "3 too_short", "4 silent",
                                         "5 non_finite", "6 truncated", "7 unreadable_audio", "8 too_long",
                                         "9 missing_audio", "11 no_text", "12 duplicate"}));
    EXPECT_EQ(result.unusable_rows, 11);
    EXPECT_EQ(ids_of(result.dataset.train), Strings{"good"});
    EXPECT_EQ(result.dataset.frontend.symbols().names(), (Strings{"", ".", "j"}));
    const std::string brief = describe_briefly(result, corpus.recipe());
    for (const Problem& problem : result.problems) {
      EXPECT_TRUE(contains(brief, "metadata.csv:" + std::to_string(problem.line) + ": " + problem.message));
    }
  }
}

TEST(Check, ACleanCorpusHasNoProblems) {
  const TestCorpus corpus;
  corpus.add_rows(20);
  const CheckResult result = corpus.check();
  EXPECT_TRUE(result.problems.empty()) << result.problems[0].message;
  EXPECT_NEAR(result.seconds, 4.0, 1e-9);
}

TEST(Check, WarnsOfDoubtfulClipsAndKeepsThem) {
  const TestCorpus corpus;
  audio::Wave clipped = babble(1);
  for (float& sample : clipped.samples) sample = std::clamp(sample * 8, -0.99F, 0.99F);
  audio::Wave muffled = babble(2, 0.4, 8000);
  corpus.write("clipped.wav", clipped);
  corpus.write("low_rate.wav", babble(3, 0.4, 16000));
  corpus.write("muffled.wav", audio::resample(muffled, 22050));
  corpus.write("paused.wav", with_silence(babble(4, 0.8), 0.4, 2));
  corpus.write("metadata.csv", "clipped|A.\nlow_rate|B.\nmuffled|C.\npaused|D.\n");
  const CheckResult result = corpus.check();
  EXPECT_EQ(warnings(result), (Strings{"1 clipped", "2 upsampled", "3 upsampled", "4 long_pause"}));
  EXPECT_EQ(result.utterances(), 4);
}

TEST(Check, FloatsAtSixteenBitScaleAreNamedAndGiveTheCleanMel) {
  const TestCorpus corpus;
  corpus.write("a1.wav", float_wav(babble(1)));
  corpus.write("a2.wav", float_wav(amplified(babble(1), 32768)));
  corpus.write("metadata.csv", "a1|A.\na2|B.\n");
  const CheckResult result = corpus.check();
  EXPECT_EQ(warnings(result), Strings{"2 rescaled"});
  EXPECT_EQ(result.dataset.mel(all_utterances(result)[0]).values,
            result.dataset.mel(all_utterances(result)[1]).values);
}

TEST(Check, NamesClipsThatAreCutOffOrAtAnotherLevel) {
  const TestCorpus corpus;
  std::string metadata;
  for (int clip = 0; clip < 6; ++clip) {
    const audio::Wave wave = with_silence(babble(clip, 0.6), 0.6, clip < 3 ? 0 : 0.1);
    corpus.write(std::to_string(clip) + ".wav", amplified(with_silence(wave, 0, 0.1), clip < 4 ? 1 : 0.063F));
    metadata += std::to_string(clip) + "|Go " + static_cast<char>('a' + clip) + ".\n";
  }
  corpus.write("metadata.csv", metadata);
  const CheckResult result = corpus.check();
  ASSERT_EQ(warnings(result), (Strings{"1 cut_off", "2 cut_off", "3 cut_off", "5 level", "6 level"}));
  EXPECT_TRUE(contains(result.problems[4].message, "24 dB quieter"));
  EXPECT_EQ(warnings(corpus.check({"audio.loudness_lufs=-23"})).size(), 3);
}

TEST(Check, TagsForSoundsAreNotLearntAsWords) {
  const TestCorpus corpus;
  corpus.add_clips({"1.wav", "2.wav", "3.wav", "4.wav", "5.wav", "6.wav"});
  corpus.write(
      "metadata.csv",
      "1|Go [Laughs].\n2|<noise> No.\n3|So (coughs).\n4|He [Hale] ran.\n5|A (big) one.\n6|Up {laughs}.\n");
  const CheckResult result = corpus.check({"text.input=characters"});
  EXPECT_EQ(left_out(result), (Strings{"1 annotation", "2 annotation", "3 annotation"}));
  EXPECT_EQ(warnings(result), Strings{"4 annotation"});
  EXPECT_EQ(all_utterances(result).back().tokens.size(), 5);
  EXPECT_EQ(all_utterances(result).back().written, "Up {laughs}.");
  EXPECT_EQ(left_out(corpus.check({"text.input=phones"})), Strings{});
}

TEST(Check, AdvisesAgainstGivingPhonesToEspeak) {
  const auto advice = [](const char* input, const char* text) {
    return advice_on_phones({.input = input}, std::vector<Row>{{.text = text}});
  };
  for (const char* phones : {"ðə ɡˈeɪt", "ɹɛd doɹ", "R EH1 D"})
    EXPECT_TRUE(contains(advice("espeak", phones), "text.input = \"phones\""));
  EXPECT_EQ(
      advice("espeak", "The {ɡˈeɪt} is open.") + advice("espeak", "The gate.") + advice("phones", "ɡˈeɪt"),
      "");
}

TEST(Check, WarnsOfRepeatedSoundAndRepeatedText) {
  const TestCorpus corpus;
  corpus.write("a1.wav", babble(1));
  corpus.write("a2.wav", babble(1));
  corpus.write("a3.wav", babble(3));
  corpus.write("metadata.csv", "a1|Go.\na2|No.\na3|GO.\n");
  EXPECT_EQ(warnings(corpus.check()), (Strings{"2 duplicate_audio", "3 duplicate_text"}));
}

TEST(Check, WarnsOfTranscriptsThatDoNotFitTheirLength) {
  const TestCorpus corpus;
  std::string metadata = "fast|Far too many words here.\nslow|So.\n";
  for (const std::string& row : corpus.add_rows(10)) metadata += row;
  corpus.write("wavs/fast.wav", babble(50, 0.3));
  corpus.write("wavs/slow.wav", babble(51, 1.0));
  corpus.write("metadata.csv", metadata);
  EXPECT_EQ(warnings(corpus.check()), (Strings{"1 speaking_rate", "2 speaking_rate"}));
}

TEST(Check, NamesRareSymbolsAndUnspokenDigits) {
  const TestCorpus corpus;
  std::string common;
  for (int word = 0; word < 100; ++word) common += "la ";
  corpus.write("a1.wav", babble(1, 4));
  corpus.write("a2.wav", babble(2, 4));
  corpus.write("metadata.csv", "a1|" + common + "33333\na2|" + common + "ñ\n");
  const CheckResult result = corpus.check({"text.language=und"});
  // Four seconds of one pitch over hiss, with no pause, are a hum and a noise.
  ASSERT_EQ(warnings(result), (Strings{"0 noise", "0 hum", "1 digits", "2 rare_symbol"}));
  EXPECT_TRUE(contains(result.problems[2].message, "the number \"33333\" is not spelled out"));
  EXPECT_TRUE(contains(result.problems[3].message, "(U+00F1) is rare: seen 1 time"));
}

TEST(Check, ANumberWhoseReadingIsUncertainShouldBeSpelledOut) {
  const TestCorpus corpus;
  corpus.add_clips({"a1.wav", "a2.wav"});
  corpus.write("metadata.csv", "a1|3 rues\na2|1 rue\n");
  const CheckResult result = corpus.check({"text.language=fr"});
  EXPECT_EQ(result.utterances(), 2);
  EXPECT_EQ(warnings(result), Strings{"2 uncertain_number"});
}

TEST(Check, AModelsSymbolsAreUsedAsTheyAreAndDroppingIsOptIn) {
  const TestCorpus corpus;
  corpus.add_clips({"a1.wav", "a2.wav"});
  corpus.write("metadata.csv", "a1|ab\na2|bżaż\n");
  const text::Frontend strict({.language = "pl", .symbols = {"c", "b", "a"}});
  const CheckResult result = corpus.check({}, {.frontend = &strict});
  EXPECT_EQ(result.dataset.train.at(0).tokens, (std::vector<std::int32_t>{3, 2}));
  ASSERT_EQ(left_out(result), Strings{"2 unknown_symbol"});
  EXPECT_TRUE(contains(result.problems[0].message, "(U+017C) x2"));
  EXPECT_TRUE(contains(describe(result, corpus.recipe()), "2  metadata.csv:2  unknown"));

  const CheckResult dropped = corpus.check({"text.symbols=['c','b','a']", "text.drop_unknown=true"});
  EXPECT_EQ(all_utterances(dropped).at(1).tokens, (std::vector<std::int32_t>{2, 3}));
  EXPECT_EQ(warnings(dropped), Strings{"2 unknown_symbol"});
}

TEST(Check, TokensAreThoseThatSynthesisWouldGive) {
  const TestCorpus corpus;
  corpus.add_rows(6);
  const CheckResult result = corpus.check({"data.held_out=3"}, {.threads = 2});
  const text::Frontend& frontend = result.dataset.frontend;
  ASSERT_EQ(result.utterances(), 6);
  for (const data::Utterance& utterance : all_utterances(result)) {
    const text::Encoded encoded = frontend.encode(frontend.clean(utterance.text).tokens);
    EXPECT_EQ(encoded.ids, utterance.tokens);
    EXPECT_TRUE(encoded.unknown.empty());
  }
}

TEST(Report, EndsWithLengthsPaceAndTotals) {
  const TestCorpus corpus;
  corpus.add_rows(4);  // 6 tokens and 18 frames each.
  const Strings stages = {"train.gradual=[[0,6,4],[10,2,4]]", "audio.trim=false"};
  const std::string report = describe(corpus.check(stages), corpus.recipe(stages));
  EXPECT_TRUE(contains(report, "0 to  0.5 s       4 ####"));
  EXPECT_TRUE(contains(report, "r = 6: 2.00 on average"));
  EXPECT_TRUE(contains(report, "r = 2: 0.67 on average"));
  EXPECT_TRUE(contains(report, "4 usable clips, 0.8 s (0.00 hours): 3 to train on, 1 held out"));
}

TEST(Report, JsonIsValidWhateverBytesTheNamesHave) {
  const TestCorpus corpus;
  corpus.add_clips({"a1.wav", "bad\xFF\"name.wav"});
  corpus.write("a1.txt", "Go.");
  const auto json = nlohmann::json::parse(to_json(corpus.check(), corpus.recipe()));
  EXPECT_EQ(json["utterances"], 1);
  EXPECT_NEAR(json["seconds"].get<double>(), 0.4, 1e-9);
  ASSERT_EQ(json["problems"].size(), 1);
  EXPECT_EQ(json["problems"][0]["file"], corpus.path("bad\uFFFD\"name.wav").string());
  EXPECT_EQ(json["problems"][0]["line"], 0);
  EXPECT_TRUE(contains(json["problems"][0]["message"].get<std::string>(), "no transcript"));
}

TEST(Report, WorksWhenNoRowIsUsable) {
  const TestCorpus corpus;
  corpus.write("metadata.csv", "take_41|Go.\n");
  corpus.write("wavs/other.txt", "");
  const CheckResult result = corpus.check();
  EXPECT_TRUE(
      contains(describe(result, corpus.recipe()),
               "metadata.csv:1: no audio for \"take_41\" (looked for wavs/take_41.wav, .flac, .mp3, .ogg)"));
  EXPECT_EQ(nlohmann::json::parse(to_json(result, corpus.recipe()))["utterances"], 0);
}

TEST(Split, HoldsOutAboutOneInTwenty) {
  const std::vector<std::pair<std::size_t, std::size_t>> cases = {{1, 0}, {2, 1}, {100, 5}, {13100, 128}};
  for (const auto& [clips, held_out] : cases) EXPECT_EQ(default_held_out(clips), held_out);
}

TEST(Split, IgnoresRowOrderAndBarelyMovesWhenClipsAreAdded) {
  const auto held_out_of = [](int count, unsigned seed) {
    std::vector<data::Utterance> clips(count);
    for (int index = 0; index < count; ++index) clips[index].id = "c" + std::to_string(index);
    std::ranges::shuffle(clips, std::mt19937(seed));
    data::Dataset dataset;
    std::vector<Problem> problems;
    split_utterances(clips, {}, dataset, problems);
    EXPECT_TRUE(std::ranges::is_sorted(ids_of(dataset.train)));
    return ids_of(dataset.held_out);
  };
  const Strings before = held_out_of(1000, 1);
  EXPECT_EQ(held_out_of(1000, 2), before);
  Strings kept;
  std::ranges::set_intersection(before, held_out_of(1100, 3), std::back_inserter(kept));
  EXPECT_GE(kept.size(), 45);
}

TEST(Split, FollowsAListAndNeverTakesEverything) {
  const TestCorpus corpus;
  corpus.add_rows(4);
  corpus.write("held.list", "c1\r\nwavs/c3.wav|Go.\r\nc9\r\n");
  const CheckResult result = corpus.check({"data.held_out_list=" + corpus.path("held.list").string()});
  EXPECT_EQ(ids_of(result.dataset.held_out), (Strings{"c1", "c3"}));
  EXPECT_EQ(warnings(result), Strings{"3 held_out"});
  EXPECT_TRUE(contains(corpus.refusal({"data.held_out=4"}), "data.held_out leaves nothing"));
}

TEST(Split, TheListMayBeSavedAsAnyTableOrManifest) {
  const TestCorpus corpus;
  corpus.add_rows(4);
  const Strings use_list = {"data.held_out_list=" + corpus.path("held.list").string()};
  for (const char* list : {"ID\nC1\n c3 \n", "c1,,\n,,\nc3,,\n", "\"c1\"\n\"c3\"\n", "c1 Go on.\nc3 Stop.\n",
                           "Text;File\nGo on.;c1.wav\nStop.;c3.wav\n",
                           R"({"path": "wavs/c1.wav", "text": "Go."} {"path": "c3", "text": "No."})"}) {
    corpus.write("held.list", list);
    const CheckResult result = corpus.check(use_list);
    EXPECT_EQ(ids_of(result.dataset.held_out), (Strings{"c1", "c3"})) << list;
    EXPECT_EQ(warnings(result), Strings{}) << list;
  }
  corpus.write("held.list", "");
  EXPECT_EQ(warnings(corpus.check(use_list)), Strings{"0 held_out"});
}

TEST(ReferenceTimes, FollowTheTrimAndCountSpaces) {
  const TestCorpus corpus;
  corpus.write("a1.wav", with_silence(babble(1, 0.6), 0, 1));
  corpus.write("metadata.csv", "a1|a b\n");
  corpus.write("lab/a1.lab", "1.0 1.2 a\r\n1.2 1.3  \r\n1,3\t1,6\tb\r\n");
  const CheckResult result = corpus.check({"data.reference_times=" + corpus.path("lab").string()});
  EXPECT_EQ(warnings(result), Strings{});
  const auto times = reference_times(corpus.path("lab"), result.dataset.train.at(0));
  ASSERT_TRUE(times);
  ASSERT_EQ(times->size(), 3);
  EXPECT_NEAR(times->front().start, 0.05, 0.03);
  EXPECT_DOUBLE_EQ(times->back().end, 1.6 - result.dataset.train[0].trim_start_seconds);
}

TEST(ReferenceTimes, ThatDoNotFitAreReported) {
  const TestCorpus corpus;
  corpus.add_clips({"a1.wav", "a2.wav", "a3.wav", "a4.wav"});
  corpus.write("metadata.csv", "a1|a\na2|b\na3|c\na4|d\n");
  corpus.write("lab/a2.lab", "0 0.1 b\n0.1 0.2 b\n");
  corpus.write("lab/a3.lab", "0 4000000 c\n");
  corpus.write("lab/a4.lab", "d\n");
  const CheckResult result = corpus.check({"data.reference_times=" + corpus.path("lab").string()});
  ASSERT_EQ(result.problems.size(), 4);
  const std::string report = describe(result, corpus.recipe());
  for (const char* part : {"a1.lab is missing", "2 lines but the transcript has 1 token",
                           "a3.lab:1: times must", "a4.lab:1: expected START END"}) {
    EXPECT_TRUE(contains(report, part));
  }
  for (const data::Utterance& clip : all_utterances(result))
    EXPECT_FALSE(reference_times(corpus.path("lab"), clip));
}

}  // namespace
}  // namespace tacodca::corpus
