#include <future>
#include "synth/generate.h"
#include "synth/stream.h"
#include "synth/subtitles.h"
#include "tests/support/error_of.h"
#include "tests/support/temp_dir.h"
#include "tests/support/tensors.h"
#include "tests/support/tiny_voice.h"

namespace tacodca::synth {
namespace {

TEST(Narrator, FramesGivenAsTheyComeAreThoseOfOnePass) {
  const testing::TempDir folder;
  model::to_file(testing::tiny_voice()).write(folder / "voice");
  const Synthesizer synthesizer(folder / "voice", {.limit_frames_per_token = 20});
  const std::string text = "abcdefghabcdefghabcdefghabcdef\n\na";
  Narrator narrator(synthesizer, {.sound = false, .chunk_seconds = 0.7});
  narrator.read(text);
  audio::Spectrogram heard;
  int chunks = 0;
  for (auto chunk = narrator.next(); chunk; chunk = narrator.next(), ++chunks) heard.append(chunk->mel);
  EXPECT_GT(chunks, 5);
  EXPECT_EQ(narrator.tokens_left(), 0);
  const Spoken whole = synthesizer.speak(text, {.sound = false});
  EXPECT_TRUE(testing::close(at::tensor(heard.values), at::tensor(whole.mel().values), 1e-6));
}

TEST(Generator, LocationSensitiveAttentionSpeaksAsItIsTaught) {
  for (const char* norm : {"model.location_norm=softmax", "model.location_norm=sigmoid"}) {
    const model::Voice voice = testing::tiny_voice(
        {"model.attention=location", norm, "model.postnet_layers=0", "model.prenet_bias=true"});
    std::vector<data::Example> batch = testing::random_examples({{4, 0}, {90, 0}});
    const std::vector<Generated> spoken = Generator(voice, {"fp32", 3, /*band_tokens=*/64})(batch);
    for (std::size_t i = 0; i < batch.size(); ++i) batch[i].mel = spoken[i].mel;
    const model::Prediction taught = testing::predict(voice, batch, voice.r, false, ops::Kernels::kFused);
    EXPECT_TRUE(testing::close(taught.after_postnet, taught.targets, 1e-4)) << norm;
    EXPECT_TRUE(testing::close(taught.decoded.alignments.sum(1), at::ones({taught.decoded.layout.rows()})));
  }
}

TEST(Generator, GmmAttentionSpeaksThroughAWindowAsItIsTaughtOnTheWholeText) {
  const model::Voice voice = testing::tiny_voice({"model.attention=gmm", "model.postnet_layers=0"});
  std::vector<data::Example> batch = testing::random_examples({{4, 0}, {500, 0}});
  const std::vector<Generated> spoken = Generator(voice, {"fp32", 3, /*band_tokens=*/256})(batch);
  EXPECT_GT(spoken[1].alignment.peaks().back(), 400);
  for (std::size_t i = 0; i < batch.size(); ++i) batch[i].mel = spoken[i].mel;
  const model::Prediction taught = testing::predict(voice, batch, voice.r, false, ops::Kernels::kFused);
  EXPECT_TRUE(testing::close(taught.after_postnet, taught.targets, 1e-3));
}

TEST(Synthesizer, ALoneLetterIsReadAsIfItEndedInAFullStopAndKeepsItsTokens) {
  const testing::TempDir folder;
  model::to_file(testing::tiny_voice({}, at::kCPU, {"a", "b", ".", "?"})).write(folder / "voice");
  const Synthesizer synthesizer(folder / "voice");
  const Spoken bare = synthesizer.speak("b");
  EXPECT_EQ(bare.mel().values, synthesizer.speak("b.").mel().values);
  EXPECT_EQ(synthesizer.speak("b?").mel().frames, bare.mel().frames);
  EXPECT_EQ(bare.sentences[0].tokens.size(), 1);
  for (const AttentionWeight& weight : bare.sentences[0].attention) EXPECT_NEAR(weight.value, 1, 1e-4);
}

TEST(Synthesizer, ARunOfClosingMarksIsReadAsItsFirstAndLastAndKeepsItsTokens) {
  const testing::TempDir folder;
  model::to_file(testing::tiny_voice({}, at::kCPU, {"a", "b", ",", "-", "?"})).write(folder / "voice");
  const Synthesizer synthesizer(folder / "voice");
  const Spoken spoken = synthesizer.speak("ab,--?");
  EXPECT_EQ(spoken.mel().values, synthesizer.speak("ab,?").mel().values);
  EXPECT_EQ(spoken.sentences[0].tokens.size(), 6);
}

TEST(Synthesizer, TwoVoicesWithOtherWeightsOnTwoThreadsGiveWhatEachGivesAlone) {
  const testing::TempDir folder;
  model::to_file(testing::tiny_voice()).write(folder / "one");
  model::to_file(testing::tiny_voice({"train.seed=2", "model.attention=location"})).write(folder / "other");
  const auto speak = [&](const char* voice, const char* weights) {
    const Synthesizer synthesizer(folder / voice, {.weights = weights});
    audio::Spectrogram all;
    for (int round = 0; round < 10; ++round)
      all.append(synthesizer.speak("abcdefgh", {.sound = false}).mel());
    return all.values;
  };
  for (const auto& [first, second] : {std::pair("int8", "fp32"), std::pair("fp32", "bf16")}) {
    auto one = std::async(std::launch::async, speak, "one", first);
    auto other = std::async(std::launch::async, speak, "other", second);
    one.wait();
    other.wait();
    EXPECT_EQ(one.get(), speak("one", first));
    EXPECT_EQ(other.get(), speak("other", second));
  }
  EXPECT_NE(speak("one", "int8"), speak("one", "fp32"));
}

/// The words' times if attention rests on each token for one step of r = 2 frames, at 100 frames a second.
std::vector<TimedWord> steadily_spoken(const std::string& raw, const SpeakOptions& options) {
  std::vector<std::string> symbols;
  for (const char symbol : std::string("abcdefghijklmnopqrstuvwxyz .,")) symbols.emplace_back(1, symbol);
  model::Voice voice =
      testing::tiny_voice({"audio.sample_rate=25600", "train.gradual=[[0, 2, 4]]"}, at::kCPU, symbols);
  voice.frontend = text::Frontend({.language = "en", .symbols = symbols});
  const testing::TempDir folder;
  model::to_file(voice).write(folder / "voice");

  Stream stream(Synthesizer(folder / "voice"), options);
  const Stream::Utterances utterances =
      stream.prepare(text::prepare_document(voice.frontend, raw).sentences, /*whole=*/true);
  for (const std::shared_ptr<Utterance>& utterance : utterances) {
    const auto tokens = static_cast<int>(utterance->sentence.piece.ids.size());
    attention::Alignment alignment(tokens);
    const float all = 1;
    for (int token = 0; token < tokens; ++token) alignment.append(&all, token, 1);
    utterance->decoded = {2 * tokens, 80};
    utterance->result = Generated{{}, alignment};
  }
  stream.say(utterances);
  std::vector<TimedWord> words;
  while (const auto chunk = stream.next()) std::ranges::copy(chunk->words, std::back_inserter(words));
  return words;
}

std::string to_srt(const std::vector<TimedWord>& words) {
  return SubtitleWriter(SubtitleFormat::kSrt).add(cue_for_each(words));
}

TEST(Timestamps, FollowTheAttentionThePausesAndTheRate) {
  const std::string raw = "Go, 2 men.\nNow.";
  EXPECT_EQ(to_srt(steadily_spoken(raw, {.lead_in_seconds = 0, .sound = false})),
            "1\n00:00:00,000 --> 00:00:00,040\nGo,\n\n2\n00:00:00,080 --> 00:00:00,140\n2\n\n"
            "3\n00:00:00,160 --> 00:00:00,220\nmen.\n\n4\n00:00:00,540 --> 00:00:00,600\nNow.\n\n");
  const TimedWord last = steadily_spoken(raw, {.rate = 2, .sound = false}).back();
  // The lead-in is 10 frames, the first sentence 12, and its pause 16.
  EXPECT_EQ(std::tuple(last.start, last.end, last.line), std::tuple(0.38, 0.41, 2));
}

TEST(Timestamps, AWordStaysTextInSubtitles) {
  const std::string cue = to_srt({{"<b>{\\an8}-->&amp;", 3599.9996, 7322.5}});
  EXPECT_TRUE(cue.starts_with("1\n01:00:00,000 --> 02:02:02,500\n"));
  for (const char* markup : {"<b", "{\\", "-->&", "&amp"})
    EXPECT_FALSE(testing::contains(cue, markup)) << markup;
}

}  // namespace
}  // namespace tacodca::synth
