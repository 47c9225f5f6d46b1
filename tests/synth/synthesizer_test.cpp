#include <future>
#include "synth/generate.h"
#include "synth/timestamps.h"
#include "tests/support/error_of.h"
#include "tests/support/temp_dir.h"
#include "tests/support/tensors.h"
#include "tests/support/tiny_voice.h"

namespace tacodca::synth {
namespace {

TEST(Generator, FramesGivenAsTheyComeAreThoseOfOnePass) {
  const model::Voice voice = testing::tiny_voice();
  const Generator generate(voice, {.limit_frames_per_token = 20});
  const std::vector<data::Example> batch = testing::random_examples({{30, 0}, {1, 0}});
  std::array<audio::Spectrogram, 2> heard;
  int portions = 0;
  generate(batch, [&](std::size_t utterance, const audio::Spectrogram& more) {
    heard.at(utterance).append(more), ++portions;
  });
  EXPECT_GT(portions, 5);
  const std::vector<Generated> whole = generate(batch);
  for (std::size_t i = 0; i < heard.size(); ++i)
    EXPECT_TRUE(testing::close(at::tensor(heard[i].values), at::tensor(whole[i].mel.values), 1e-6));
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
  EXPECT_EQ(bare.tokens(), 1);
  for (const attention::Alignment::Weight& weight : bare.pieces[0].alignment.weights())
    EXPECT_NEAR(weight.value, 1, 0.01);
}

TEST(Synthesizer, ARunOfClosingMarksIsReadAsItsFirstAndLastAndKeepsItsTokens) {
  const testing::TempDir folder;
  model::to_file(testing::tiny_voice({}, at::kCPU, {"a", "b", ",", "-", "?"})).write(folder / "voice");
  const Synthesizer synthesizer(folder / "voice");
  const Spoken spoken = synthesizer.speak("ab,--?");
  EXPECT_EQ(spoken.mel().values, synthesizer.speak("ab,?").mel().values);
  EXPECT_EQ(spoken.tokens(), 6);
  EXPECT_EQ(spoken.pieces[0].alignment.tokens(), 6);
}

TEST(Synthesizer, TwoVoicesWithOtherWeightsOnTwoThreadsGiveWhatEachGivesAlone) {
  const testing::TempDir folder;
  model::to_file(testing::tiny_voice()).write(folder / "one");
  model::to_file(testing::tiny_voice({"train.seed=2", "model.attention=location"})).write(folder / "other");
  const auto speak = [&](const char* voice, const char* weights) {
    const Synthesizer synthesizer(folder / voice, {.weights = weights});
    audio::Spectrogram all;
    for (int round = 0; round < 10; ++round) all.append(synthesizer.speak("abcdefgh").mel());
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

/// Attention rests on each token for one step of r = 2 frames, at 100 frames a second.
Spoken steadily_spoken(const text::Frontend& frontend, const std::string& raw, double rate) {
  Spoken spoken{.settings = {.sample_rate = 25600}, .r = 2, .rate = rate};
  for (const text::SpeechPiece& piece : text::prepare_speech(frontend, raw).pieces) {
    const auto tokens = static_cast<int>(piece.ids.size());
    attention::Alignment alignment(tokens);
    const float all = 1;
    for (int token = 0; token < tokens; ++token) alignment.append(&all, token, 1);
    spoken.pieces.push_back(
        {piece, audio::Spectrogram(static_cast<int>(2 * tokens / rate), 1), alignment, true, 30});
  }
  return spoken;
}

text::Frontend lettered_frontend() {
  text::Frontend frontend({.language = "en"});
  frontend.set_symbols(
      text::SymbolTable::from_tokens(frontend.clean("abcdefghijklmnopqrstuvwxyz .,").tokens));
  return frontend;
}

TEST(Timestamps, FollowTheAttentionThePausesAndTheRate) {
  const text::Frontend frontend = lettered_frontend();
  const std::string raw = "Go, 2 men.\nNow.";
  EXPECT_EQ(to_srt(time_words(frontend, steadily_spoken(frontend, raw, 1))),
            "1\n00:00:00,000 --> 00:00:00,040\nGo,\n\n2\n00:00:00,080 --> 00:00:00,140\n2\n\n"
            "3\n00:00:00,160 --> 00:00:00,220\nmen.\n\n4\n00:00:00,540 --> 00:00:00,600\nNow.\n\n");
  const TimedWord last = time_words(frontend, steadily_spoken(frontend, raw, 2)).back();
  EXPECT_EQ(std::tuple(last.start, last.end, last.line), std::tuple(0.42, 0.45, 2));
}

TEST(Timestamps, AWordStaysTextInSubtitles) {
  const std::string cue = to_srt({{"<b>{\\an8}-->&amp;", 3599.9996, 7322.5}});
  EXPECT_TRUE(cue.starts_with("1\n01:00:00,000 --> 02:02:02,500\n"));
  for (const char* markup : {"<b", "{\\", "-->&", "&amp"})
    EXPECT_FALSE(testing::contains(cue, markup)) << markup;
}

}  // namespace
}  // namespace tacodca::synth
