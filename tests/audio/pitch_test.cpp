#include "audio/pitch.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <functional>

#include "audio/excitation.h"
#include "audio/fft.h"
#include "audio/fundamental_phase.h"
#include "audio/stft.h"
#include "signals.h"

namespace tacodca::audio {
namespace {

using Contour = std::function<double(double seconds)>;

/// Harmonics from `lowest` up, falling by 6 dB an octave.
Wave sung(const Contour& hz, double seconds, int rate, int lowest = 1) {
  double turns = 0;
  const auto value_at = [&](double time) {
    double sum = 0;
    for (int harmonic = lowest; harmonic <= 8; ++harmonic)
      sum += std::sin(testing::kTau * harmonic * turns) / harmonic;
    turns += hz(time + 0.5 / rate) / rate;
    return sum;
  };
  return testing::at_level(testing::sampled(seconds, rate, value_at), -20);
}

/// Away from the ends. A frame that is not voiced counts as an octave.
double worst_cents(const Wave& wave, const Contour& hz) {
  const PitchTrack track = track_pitch(wave);
  double worst = 0;
  for (int step = 12; step * kPitchStepSeconds < wave.seconds() - 0.06; ++step) {
    const double time = step * kPitchStepSeconds;
    const double octaves = track.voiced_at(time) ? std::abs(std::log2(track.hz_at(time) / hz(time))) : 1;
    worst = std::isnan(octaves) ? INFINITY : std::max(worst, 1200 * octaves);
  }
  return worst;
}

TEST(Pitch, FollowsVibratoInLowAndHighVoicesAtEveryRate) {
  for (const int rate : {16000, 22050, 24000, 44100, 48000}) {
    for (const double middle : {60.0, 95.0, 220.0, 440.0, 700.0}) {
      const Contour hz = [&](double time) {
        return middle * std::exp2(std::sin(testing::kTau * 4 * time) / 12);
      };
      EXPECT_LT(worst_cents(sung(hz, 0.4, rate), hz), 15) << middle << " Hz at " << rate;
    }
  }
}

TEST(Pitch, FollowsAGlideOfTwoOctaves) {
  const Contour hz = [](double time) { return 90 * std::exp2(2 * time); };
  EXPECT_LT(worst_cents(sung(hz, 1, 16000), hz), 10);
}

TEST(Pitch, IsFoundWithoutItsFundamental) {
  const Contour hz = [](double) { return 110; };
  EXPECT_LT(worst_cents(sung(hz, 0.5, 16000, /*lowest=*/3), hz), 5);
}

TEST(Pitch, HoldsInNoiseAndEchoes) {
  const Contour hz = [](double time) { return 130 + 20 * time; };
  Wave wave = testing::with_hiss(sung(hz, 1, 16000), -30);
  for (const std::size_t delay : {211, 467, 733}) {
    for (std::size_t index = delay; index < wave.samples.size(); ++index)
      wave.samples[index] += 0.25F * wave.samples[index - delay];
  }
  EXPECT_LT(worst_cents(wave, hz), 50);
}

TEST(Pitch, DoesNotDependOnTheLevel) {
  const Contour hz = [](double) { return 180; };
  EXPECT_LT(worst_cents(testing::at_level(sung(hz, 0.3, 16000), -80), hz), 5);
}

TEST(Pitch, IsBridgedAcrossWhatIsNotVoiced) {
  const PitchTrack track = track_pitch(
      testing::joined({sung([](double) { return 100; }, 0.3, 16000), testing::hiss(0.3, -25, 16000),
                       sung([](double) { return 144; }, 0.3, 16000)}));
  for (const double time : {0.35, 0.4, 0.45, 0.5, 0.55}) EXPECT_FALSE(track.voiced_at(time)) << time;
  EXPECT_NEAR(track.hz_at(0.45), 120, 6);
}

TEST(Pitch, OfSilenceOrAlmostNoSamplesIsUnvoicedAndUsable) {
  for (const double seconds : {0.0, 0.0001, 0.2}) {
    const PitchTrack track = track_pitch(testing::silence(seconds, 16000));
    EXPECT_FALSE(track.voiced_at(0.1));
    EXPECT_GE(track.hz_at(0.1), kMinPitchHz);
  }
}

TEST(FundamentalPhase, FollowsEachVoicedStretchAndAlwaysGrows) {
  const Wave stretch = testing::voice(0.5, -20, 16000);
  const Wave wave = testing::joined({stretch, testing::hiss(0.2113, -50, 16000), stretch});
  const FundamentalPhase phase(wave, track_pitch(wave));
  for (const double start : {0.0, wave.seconds() - 0.5}) {
    for (int step = 4; step < 46; ++step) {
      const double time = 0.0101 * step;
      const double sine_periods = 140 * time + 2 * std::sin(testing::kTau * time);
      EXPECT_NEAR(std::remainder(phase.at(start + time) + 0.25 - sine_periods, 1), 0, 0.01) << start + time;
    }
  }
  for (int step = -100; step < 1400; ++step) ASSERT_GT(phase.at(1e-3 * (step + 1)), phase.at(1e-3 * step));
}

TEST(FundamentalPhase, DoesNotJitterWhereTheFundamentalIsMissing) {
  const Wave wave = testing::with_hiss(sung([](double) { return 110; }, 0.5, 16000, /*lowest=*/3), -50);
  const FundamentalPhase phase(wave, track_pitch(wave));
  // The clip's two edges do hold that frequency, and up to half a period is spread between them.
  const double hz = (phase.at(0.4) - phase.at(0.1)) / 0.3;
  EXPECT_NEAR(hz, 110, 0.5 / 0.4);
  for (int step = 10; step < 40; ++step)
    EXPECT_NEAR(phase.at(0.01 * (step + 1)) - phase.at(0.01 * step), 0.01 * hz, 0.002);
}

TEST(Excitation, PulsesHaveEqualHarmonicsAndNothingBetween) {
  constexpr int kRate = 16000;
  for (const int hz : {70, 233, 610}) {
    Fft fft(kRate);  // A bin for each hertz.
    PulseTrain(kRate).generate(std::vector<float>(kRate, static_cast<float>(hz)), fft.signal());
    EXPECT_NEAR(testing::level_db(fft.signal()), 0, 0.7);
    fft.forward();
    const float first = magnitude(fft.spectrum()[hz]);
    for (int bin = 0; bin < 6000; ++bin)
      ASSERT_NEAR(magnitude(fft.spectrum()[bin]) / first, bin > 0 && bin % hz == 0 ? 1 : 0, 0.02) << bin;
  }
}

TEST(Excitation, ComesTheSameInAnyPortions) {
  const std::vector<float> hz(1000, 123.4F);
  std::vector<float> whole(1000);
  std::vector<float> parts(1000);
  PulseTrain(22050).generate(hz, whole);
  PulseTrain pulses(22050);
  pulses.generate(std::span(hz).first(377), parts);
  pulses.generate(std::span(hz).subspan(377), std::span(parts).subspan(377));
  EXPECT_EQ(parts, whole);

  white_noise(5, -100, whole);
  white_noise(5, -100, std::span(parts).first(377));
  white_noise(5, 277, std::span(parts).subspan(377));
  EXPECT_EQ(parts, whole);
}

TEST(Excitation, NoiseIsWhiteAndFollowsItsSeed) {
  std::vector<float> noise(40000);
  std::vector<float> other(40000);
  white_noise(1, 0, noise);
  white_noise(2, 0, other);
  EXPECT_NEAR(testing::level_db(noise), 0, 0.1);
  EXPECT_GT(testing::mean_difference(noise, other), 1);
  for (const std::size_t lag : {1, 2, 3, 16, 256}) {
    double sum = 0;
    for (std::size_t index = lag; index < noise.size(); ++index) sum += noise[index] * noise[index - lag];
    EXPECT_NEAR(sum / 40000, 0, 0.02) << lag;
  }
}

}  // namespace
}  // namespace tacodca::audio
