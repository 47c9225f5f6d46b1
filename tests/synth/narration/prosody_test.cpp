#include "synth/prosody.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "audio/mel.h"
#include "tests/audio/signals.h"

namespace tacodca::synth {
namespace {

TEST(Prosody, RatesMoveTheTimesWithTheFrames) {
  audio::Spectrogram ramp(100, 1);
  std::iota(ramp.values.begin(), ramp.values.end(), 0.0F);
  std::vector<ProsodyChange> changes{
      {0, {}}, {20, {.rate = 4}}, {20, {.rate = 0.5}}, {60, {.rate = 2}}, {100, {.rate = 3}}};
  const std::vector<double> before{0, 10, 20, 40, 60, 80};
  std::vector<double> times = before;
  apply_rates(ramp, changes, times);
  EXPECT_EQ(ramp.frames, 20 + 79 + 20);
  EXPECT_EQ(changes[3].frame, 99);
  EXPECT_EQ(changes[4].frame, ramp.frames);
  for (std::size_t i = 0; i < times.size(); ++i)
    EXPECT_NEAR(ramp.values[std::lround(times[i])], before[i], 0.5);
}

TEST(Prosody, PitchAndVolumeChangeOnlyTheirOwnStretchAndDoNotClip) {
  const std::string stored = TACODCA_SOURCE_DIR "/tests/cli/stored/source-filter1/";
  const auto vocoder = load_vocoder_file(stored + "vocoder.safetensors");
  const audio::MelSettings& settings = vocoder->settings();
  const audio::Spectrogram mel = audio::MelExtractor(settings)(audio::read_audio(stored + "in.wav").samples);
  const int half = mel.frames / 2;
  const auto with = [&](const text::Prosody& prosody) {
    return vocode_with(mel, std::vector<ProsodyChange>{{0, {}}, {half, prosody}}, *vocoder, 0);
  };
  const auto first_half = [&](std::span<const float> sound) { return sound.first(half * settings.hop_size); };
  const auto second_half = [&](std::span<const float> sound) {
    return sound.subspan((half + 1) * settings.hop_size);
  };
  const std::vector<float> plain = (*vocoder)(mel);
  const std::vector<float> soft = with({.gain = 0.1});
  const std::vector<float> high = with({.semitones = 5});
  ASSERT_EQ(high.size(), plain.size());
  EXPECT_EQ(testing::mean_difference(first_half(soft), first_half(plain)), 0);
  EXPECT_NEAR(testing::level_db(second_half(soft)), testing::level_db(second_half(plain)) - 20, 1e-3);
  EXPECT_LT(testing::mean_difference(first_half(high), first_half(plain)), 1e-4);
  EXPECT_GT(testing::mean_difference(second_half(high), second_half(plain)), 1e-3);

  // Clipping would put many samples at the peak, and make the gain jump from one sample to the next.
  const std::vector<float> loud = with({.gain = 10});
  EXPECT_GT(testing::level_db(second_half(loud)), testing::level_db(second_half(plain)) + 3);
  EXPECT_LT(std::ranges::max(loud), 1);
  EXPECT_GT(std::ranges::max(second_half(plain)) * 10, 1);
  for (std::size_t i = (half + 1) * settings.hop_size; i + 1 < loud.size(); ++i) {
    if (plain[i] == 0 || plain[i + 1] == 0) continue;
    ASSERT_NEAR(loud[i] / plain[i] / (loud[i + 1] / plain[i + 1]), 1, 0.01) << i;
  }
}

}  // namespace
}  // namespace tacodca::synth
