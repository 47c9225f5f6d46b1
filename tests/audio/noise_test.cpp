#include "audio/noise.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "tests/audio/signals.h"

namespace tacodca::audio {
namespace {

/// Words at -20 dB whose pitch glides, as a voice's does, with a pause of 0.3 s before and after each.
Wave gliding_words(int rate) {
  double phase = 0;
  return testing::sampled(3.9, rate, [&](double time) {
    phase += testing::kTau * (130 + 25 * std::sin(3 * time)) / rate;
    double sample = 0;
    for (int harmonic = 1; harmonic <= 12; ++harmonic) sample += std::sin(harmonic * phase) / harmonic;
    return std::fmod(time, 0.9) < 0.3 ? 0 : 0.113 * sample;
  });
}

Wave added(Wave wave, const Wave& more, float gain = 1) {
  for (std::size_t at = 0; at < wave.samples.size(); ++at) wave.samples[at] += gain * more.samples[at];
  return wave;
}

double error_db(const Wave& wave, const Wave& clean) {
  return testing::level_db(added(wave, clean, -1).samples);
}

TEST(Noise, EachKindIsMeasuredAgainstTheSpeechAtAnyRateAndLevel) {
  std::mt19937 random(3);
  for (const int rate : {8000, 16000, 22050, 48000}) {
    const Wave clean = testing::with_hiss(gliding_words(rate), -90);
    const double under = 12 + static_cast<double>(random() % 14);
    const NoiseLevels hiss = measure_noise(testing::with_hiss(clean, -20 - under));
    EXPECT_NEAR(hiss.noise_db, -under, 2.5) << rate;
    EXPECT_EQ(hiss.hum_db, NoiseLevels::kNone) << rate;
    const NoiseLevels hum =
        measure_noise(added(clean, testing::tone(random() % 2 == 0 ? 50.1 : 59.9, 3.9, -20 - under, rate)));
    EXPECT_NEAR(hum.hum_db, -under, 2) << rate;
    const NoiseLevels rumble = measure_noise(added(clean, testing::tone(27, 3.9, -20 - under, rate)));
    EXPECT_NEAR(rumble.rumble_db, -under, 3) << rate;
    const NoiseLevels none = measure_noise(clean);
    EXPECT_LT(std::max(none.noise_db, none.hum_db), -50) << rate;
    EXPECT_LT(none.rumble_db, -30) << "the words begin and end with a thump, at " << rate;
  }
}

TEST(Noise, DenoisingComesNearerToTheCleanSpeechAndLeavesCleanSpeechAlone) {
  const Wave clean = testing::with_hiss(gliding_words(16000), -90);
  const Wave noisy = added(testing::with_hiss(clean, -38), testing::tone(50, 3.9, -38, 16000));
  const Wave cleaned = denoise(noisy);
  ASSERT_EQ(cleaned.samples.size(), noisy.samples.size());
  EXPECT_LT(error_db(cleaned, clean), error_db(noisy, clean) - 7);
  EXPECT_LT(testing::level_db(std::span(cleaned.samples).subspan(29600, 3200)), -55) << "in a pause";
  EXPECT_LT(error_db(denoise(clean), clean), -50);
}

TEST(Noise, TheHighPassTakesRumbleAndKeepsTheShapeOfSpeech) {
  const Wave clean = gliding_words(22050);
  EXPECT_LT(error_db(high_pass(added(clean, testing::tone(35, 3.9, -20, 22050)), 70), clean), -45);
}

TEST(Noise, SilentAndVeryShortClipsPassThrough) {
  for (const double seconds : {0.0, 0.001, 0.17, 2.0}) {
    const Wave wave = testing::silence(seconds, 16000);
    EXPECT_EQ(measure_noise(wave).noise_db, NoiseLevels::kNone);
    EXPECT_EQ(denoise(wave).samples, wave.samples);
    EXPECT_EQ(high_pass(wave, 70).samples.size(), wave.samples.size());
  }
}

}  // namespace
}  // namespace tacodca::audio
