#include "data/recording_condition.h"

#include <gtest/gtest.h>

#include "audio/mel.h"
#include "audio/resample.h"
#include "tests/audio/signals.h"

namespace tacodca::data {
namespace {

audio::Wave full_band_speech(double level_db) {
  return testing::joined({testing::hiss(0.3, level_db - 70, 22050), testing::voice(1, level_db, 22050),
                          testing::hiss(0.2, level_db - 10, 22050)});
}

RecordingCondition condition_of(const audio::Wave& wave) {
  const audio::MelSettings settings{.max_hz = 11025};
  return measure_recording(audio::MelExtractor(settings)(wave.samples), settings);
}

TEST(RecordingCondition, IsAStudiosForCleanSpeechAtAnyLevel) {
  for (const double level_db : {-12, -20, -28}) {
    const RecordingCondition condition = condition_of(full_band_speech(level_db));
    EXPECT_EQ(condition.narrowness, 0) << level_db;
    EXPECT_EQ(condition.noise, 0) << level_db;
  }
}

TEST(RecordingCondition, NoiseGrowsWithTheHissAndLeavesTheBandwidth) {
  float before = 0;
  for (const double hiss_db : {-65, -58, -50}) {
    const RecordingCondition condition = condition_of(testing::with_hiss(full_band_speech(-20), hiss_db));
    EXPECT_GT(condition.noise, before) << hiss_db;
    EXPECT_EQ(condition.narrowness, 0) << hiss_db;
    before = condition.noise;
  }
}

TEST(RecordingCondition, ALowerSampleRateIsNarrower) {
  const auto narrowness_at = [](int rate) {
    audio::Wave wave = audio::resample(audio::resample(full_band_speech(-20), rate), 22050);
    // The sound fades, since an abrupt end would fill every band.
    for (int left = 0; left < 2000; ++left)
      wave.samples.rbegin()[left] *= static_cast<float>(left * left) / 4e6F;
    return condition_of(wave).narrowness;
  };
  EXPECT_NEAR(narrowness_at(16000), 1, 0.3);
  EXPECT_GT(narrowness_at(8000), 2);
}

}  // namespace
}  // namespace tacodca::data
