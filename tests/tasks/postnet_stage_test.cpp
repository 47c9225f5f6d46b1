#include "tasks/postnet_stage.h"

#include <gtest/gtest.h>

#include "tests/support/tiny_voice.h"

namespace tacodca::tasks {
namespace {

constexpr int kHeardBands = 40;

Tensor after_postnet(const model::Voice& voice, const Tensor& decoded) {
  const at::NoGradGuard no_grad;
  ops::Ragged speech;
  speech.append(decoded.size(0));
  return voice.model.postnet(decoded, speech, voice.model.make_pass({}, /*training=*/false, {}));
}

/// The recordings are the voice's frames moved by `offset`, and only their first bands are above the floor.
SpeakerFrames speaker_apart_by(double offset, const model::Voice& voice, std::int64_t frames) {
  at::manual_seed(1);
  const at::Device device = voice.model.device();
  const int width = voice.model.architecture().frame_width();
  const Tensor decoded = (0.3 * at::randn({frames, width})).to(device);
  const Tensor anchor = after_postnet(voice, decoded);
  const Tensor floor = at::full({width}, -1.0, device);
  floor.slice(0, kHeardBands, 80) = 100;
  return {voice.model.denormalise(anchor) + offset, floor, decoded, anchor};
}

bool train_for(std::int64_t steps, model::Voice& voice, const SpeakerFrames& speaker) {
  return train_postnet(voice, {&speaker, 1}, {.postnet_steps = steps}, [](std::int64_t) { return false; });
}

TEST(PostnetStage, FramesMoveTowardTheRecordingsOnlyInBandsAboveTheFloor) {
  for (const double offset : {-0.3, 0.3}) {
    model::Voice voice = testing::tiny_voice();
    const SpeakerFrames speaker = speaker_apart_by(offset, voice, 2000);
    ASSERT_TRUE(train_for(150, voice, speaker));
    const Tensor shares = (after_postnet(voice, speaker.decoded) - speaker.anchor).mean(0) / offset;
    EXPECT_GT(shares.slice(0, 0, kHeardBands).mean().item<double>(), 0.4) << offset;
    EXPECT_LT(shares.slice(0, 0, kHeardBands).mean().item<double>(), 1.2) << offset;
    EXPECT_LT(shares.slice(0, kHeardBands).abs().max().item<double>(), 0.05) << offset;
  }
}

TEST(PostnetStage, ThePitchFollowsTheRecordingsHeightButNotTheirJitter) {
  constexpr int kOctave = 80;
  model::Voice voice = testing::tiny_voice({"model.pitch=true"});
  SpeakerFrames speaker = speaker_apart_by(0, voice, 2000);
  speaker.decoded.select(1, kOctave) = 0;
  speaker.decoded.select(1, kOctave + 1) = 1;
  speaker.anchor = after_postnet(voice, speaker.decoded);
  speaker.recorded = voice.model.denormalise(speaker.anchor);
  speaker.floor[kOctave] = speaker.recorded.select(1, kOctave).median();
  speaker.recorded.select(1, kOctave) += 0.05 + 0.05 * at::randn({2000});
  ASSERT_TRUE(train_for(200, voice, speaker));
  const Tensor octaves = (voice.model.denormalise(after_postnet(voice, speaker.decoded)) -
                          voice.model.denormalise(speaker.anchor))
                             .select(1, kOctave);
  EXPECT_GT(octaves.mean().item<double>(), 0.02);
  EXPECT_LT(octaves.diff().std().item<double>(), 0.02);
}

TEST(PostnetStage, OnlyThePostnetsWeightsChangeWhateverTheModelAndHoweverFewTheFrames) {
  for (const char* setting : {"model.pitch=true", "model.architecture=tacotron", "audio.preset=speecht5"}) {
    model::Voice voice = testing::tiny_voice({setting});
    const ops::StateDict before = ops::StateDict{voice.model.parameters().all()}.snapshot();
    ASSERT_TRUE(train_for(3, voice, speaker_apart_by(0.3, voice, 5)));
    for (const auto& [name, weight] : voice.model.parameters().weights())
      EXPECT_EQ(weight.equal(before.find(name)), ops::module_of(name) != "postnet") << setting << ' ' << name;
    for (const auto& [name, statistic] : voice.model.parameters().statistics())
      EXPECT_TRUE(statistic.equal(before.find(name))) << setting << ' ' << name;
  }
}

TEST(PostnetStage, AStepWhoseLossIsNotFiniteChangesNothing) {
  model::Voice voice = testing::tiny_voice();
  const Tensor before = testing::flattened(voice.model.parameters().all());
  ASSERT_TRUE(train_for(3, voice, speaker_apart_by(NAN, voice, 100)));
  EXPECT_TRUE(testing::flattened(voice.model.parameters().all()).equal(before));
}

}  // namespace
}  // namespace tacodca::tasks
