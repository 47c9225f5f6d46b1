#include <gtest/gtest.h>

#include <algorithm>
#include <array>

#include "audio/inspect.h"
#include "audio/loudness.h"
#include "audio/resample.h"
#include "audio/trim.h"
#include "tests/audio/signals.h"

namespace tacodca::audio {
namespace {

using namespace tacodca::testing;

constexpr int kRate = 22050;

/// The default 50 ms stay on each side of the speech, give or take a frame or two.
void expect_speech_between(const Wave& wave, double begin, double end) {
  const SampleRange range = speech_bounds(wave, {});
  EXPECT_NEAR(static_cast<double>(range.begin) / wave.sample_rate, begin - 0.055, 0.02);
  EXPECT_NEAR(static_cast<double>(range.end) / wave.sample_rate, end + 0.055, 0.02);
}

void expect_untouched(const Wave& wave, const CleanupSettings& settings = {}) {
  EXPECT_EQ(speech_bounds(wave, settings), (SampleRange{0, wave.samples.size()})) << wave.seconds() << " s";
}

Wave with_click(Wave wave, double seconds) {
  std::fill_n(&wave.samples[std::lround(seconds * wave.sample_rate)], 20, 0.9F);
  return wave;
}

TEST(Trim, DropsHissAndAClickAndKeepsASoftFinalS) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> pause(0.3, 3);
  for (unsigned trial = 0; trial < 18; ++trial) {
    const int rate = std::array{16000, 22050, 48000}[trial % 3];
    const double lead = trial < 6 ? 0.3 : pause(random);
    const double tail = trial < 6 ? 0.3 : pause(random);
    const Wave speech = joined({voice(0.5, trial % 2 == 0 ? -18 : -28, rate), sibilant(0.15, -45, rate)});
    SCOPED_TRACE(::testing::Message() << "trial " << trial);
    const Wave hiss_throughout =
        with_hiss(joined({silence(lead, rate), speech, silence(tail, rate)}), -50, trial);
    const Wave hiss_at_ends = joined({hiss(lead, -50, rate, trial), speech, hiss(tail, -50, rate, trial)});
    expect_speech_between(with_click(hiss_throughout, 0.1), lead, lead + 0.65);
    expect_speech_between(with_click(hiss_at_ends, 0.1), lead, lead + 0.65);
  }
}

TEST(Trim, DropsDigitalSilenceHumAndAConstantOffset) {
  const Wave speech = voice(0.5, -20, kRate);
  Wave padded = joined({silence(1, kRate), speech, silence(1, kRate)});
  expect_speech_between(padded, 1, 1.5);
  for (float& sample : padded.samples) sample += 0.1F;
  expect_speech_between(padded, 1, 1.5);
  expect_speech_between(joined({tone(100, 1, -45, kRate), speech, tone(100, 1, -45, kRate)}), 1, 1.5);
}

TEST(Trim, TheRecordingLevelDoesNotMatter) {
  const Wave wave = with_hiss(joined({silence(1, kRate), voice(0.5, -20, kRate), silence(1, kRate)}), -55);
  EXPECT_EQ(speech_bounds(at_level(wave, -55), {}), speech_bounds(wave, {}));
}

TEST(Trim, KeepsTheBurstOfAFinalStopButNotALaterClick) {
  const Wave word = joined({silence(0.5, kRate), voice(0.5, -20, kRate), silence(0.1, kRate),
                            hiss(0.02, -40, kRate), silence(1, kRate)});
  expect_speech_between(with_click(word, 1.6), 0.5, 1.12);
}

TEST(Trim, KeepsAQuietWordAfterALongPause) {
  const Wave pause = silence(1, kRate);
  const Wave wave = joined({pause, voice(0.5, -15, kRate), pause, voice(0.2, -40, kRate), pause});
  expect_speech_between(with_hiss(wave, -60), 1, 2.7);
}

TEST(Trim, KeepsLongSteadyEndings) {
  const Wave speech = voice(0.5, -15, kRate);
  expect_untouched(joined({speech, sibilant(0.4, -45, kRate)}));
  expect_untouched(joined({speech, sibilant(0.2, -60, kRate)}));
  const Wave hummed = joined({silence(0.5, kRate), speech, tone(200, 0.3, -35, kRate), silence(0.2, kRate)});
  expect_speech_between(with_hiss(hummed, -75), 0.5, 1.3);
}

TEST(Trim, LeavesTightShortAndSilentClipsWhole) {
  for (const double seconds : {0.0, 0.001, 0.009, 0.03, 0.1, 0.37, 1.0}) {
    expect_untouched(voice(seconds, -20, kRate));
    expect_untouched(silence(seconds, kRate));
    expect_untouched(hiss(seconds, -50, kRate));
  }
}

TEST(Trim, FollowsItsSettings) {
  const Wave wave = joined({silence(1, kRate), voice(0.5, -20, kRate), silence(1, kRate)});
  expect_untouched(wave, {.trim = false});
  expect_untouched(wave, {.trim_keep_ms = 2000});
  EXPECT_EQ(speech_bounds(wave, {.trim_keep_ms = 200}).size(),
            speech_bounds(wave, {.trim_keep_ms = 0}).size() + 8820);
  const Wave murmur_after = joined({voice(0.5, -20, kRate), silence(0.2, kRate), voice(0.2, -50, kRate)});
  expect_untouched(murmur_after);
  EXPECT_LT(speech_bounds(murmur_after, {.trim_db = 20}).end, 0.6 * kRate);
}

TEST(Loudness, AFullScaleReferenceToneReadsAsTheStandardSays) {
  EXPECT_NEAR(loudness_lufs(tone(997, 1, -3.0103, 48000)), -3.01, 0.005);
  for (const int rate : {16000, 22050, 44100}) EXPECT_NEAR(loudness_lufs(tone(997, 1, -23, rate)), -23, 0.1);
  EXPECT_NEAR(loudness_lufs(tone(997, 0.1, -23, 48000)), -23, 0.1);
}

TEST(Loudness, TrebleCountsMoreAndRumbleLess) {
  EXPECT_NEAR(loudness_lufs(tone(10000, 1, -23, 48000)), -23 + 3.35, 0.1);
  EXPECT_LT(loudness_lufs(tone(20, 1, -23, 48000)), -23 - 12);
}

TEST(Loudness, PausesAreGatedOut) {
  const Wave speech = tone(997, 5, -23, 16000);
  EXPECT_NEAR(loudness_lufs(joined({speech, hiss(5, -55, 16000), silence(5, 16000)})), loudness_lufs(speech),
              0.2);
}

TEST(Loudness, NormalizingReachesTheTargetUnlessThatWouldClip) {
  const Wave wave = voice(1, -35, kRate);
  EXPECT_NEAR(loudness_lufs(normalize_loudness(wave, -23)), -23, 0.01);
  EXPECT_NEAR(inspect(normalize_loudness(wave, -1)).peak, 0.99, 1e-4);
  EXPECT_EQ(normalize_loudness(silence(1, kRate), -23).samples, silence(1, kRate).samples);
}

TEST(Inspect, AHealthyClipShowsNothing) {
  const Inspection found = inspect(with_hiss(voice(1, -20, kRate), -55));
  EXPECT_FALSE(found.silent);
  EXPECT_EQ(found.clipped_share, 0);
  EXPECT_EQ(found.bandwidth_hz, kRate / 2);
  EXPECT_EQ(found.longest_pause_seconds, 0);
}

TEST(Inspect, ZerosAnOffsetAndFaintNoiseAreSilent) {
  EXPECT_TRUE(inspect({kRate, {}}).silent);
  EXPECT_TRUE(inspect(silence(1, kRate)).silent);
  EXPECT_TRUE(inspect(sampled(1, kRate, [](double) { return 0.2; })).silent);
  EXPECT_TRUE(inspect(hiss(1, -70, kRate)).silent);
  EXPECT_FALSE(inspect(voice(1, -50, kRate)).silent);
}

TEST(Inspect, ClippingIsFoundEvenIfTheClipWasTurnedDownAfterwards) {
  for (const double gain : {1.0, 0.3}) {
    const Wave wave = sampled(
        1, kRate, [&](double time) { return gain * std::clamp(2 * std::sin(kTau * 210 * time), -1.0, 1.0); });
    EXPECT_NEAR(inspect(wave).clipped_share, 2.0 / 3, 0.02);
  }
  EXPECT_EQ(inspect(tone(210, 1, -3.0103, kRate)).clipped_share, 0);
}

TEST(Inspect, UpsampledSoundShowsItsFormerRate) {
  for (const int rate : {8000, 16000, 22050}) {
    const Wave upsampled = resample(with_hiss(voice(1, -20, rate), -45), 48000);
    EXPECT_NEAR(inspect(decode_audio(encode_wav(upsampled)).wave).bandwidth_hz, rate / 2.0, rate * 0.04);
  }
}

TEST(Inspect, OnlyPausesBetweenWordsCount) {
  const Wave word = voice(0.4, -20, kRate);
  const Wave wave = joined({silence(3, kRate), word, silence(0.5, kRate), word, silence(2, kRate), word});
  EXPECT_NEAR(inspect(with_click(with_hiss(wave, -50), 5.3)).longest_pause_seconds, 2, 0.05);
}

}  // namespace
}  // namespace tacodca::audio
