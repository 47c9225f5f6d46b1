#include "audio/mel.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <complex>
#include <functional>
#include <thread>

#include "audio/cepstrum.h"
#include "tacodca/audio.h"
#include "tests/audio/signals.h"
#include "tests/support/error_of.h"

namespace tacodca::audio {
namespace {

using namespace tacodca::testing;

/// One frame straight from the definitions, in double precision, sharing no code with the extractor.
std::vector<float> naive_mel_frame(const std::vector<float>& samples, int frame, const MelSettings& s) {
  const int last = static_cast<int>(samples.size()) - 1;
  const int start = frame * s.hop_size - (s.centered ? s.fft_size : s.fft_size - s.hop_size) / 2 +
                    (s.fft_size - s.window_size) / 2;
  std::vector<double> windowed;
  for (int n = 0; n < s.window_size; ++n) {
    int at = last > 0 ? start + n : 0;
    while (at < 0 || at > last) at = at < 0 ? -at : 2 * last - at;
    windowed.push_back(samples[at] * std::pow(std::sin(std::numbers::pi * n / s.window_size), 2));
  }
  const auto to_mel = [](double hz) {
    return hz < 1000 ? 3 * hz / 200 : 15 + 27 * std::log(hz / 1000) / std::log(6.4);
  };
  std::vector<double> corners;
  for (int index = 0; index < s.bands + 2; ++index) {
    const double mel = to_mel(s.min_hz) + (to_mel(s.max_hz) - to_mel(s.min_hz)) * index / (s.bands + 1);
    corners.push_back(mel < 15 ? 200 * mel / 3 : 1000 * std::pow(6.4, (mel - 15) / 27));
  }
  std::vector<double> sums(s.bands);
  for (int bin = 0; bin <= s.fft_size / 2; ++bin) {
    std::complex<double> value;
    for (int n = 0; n < s.window_size; ++n)
      value += windowed[n] * std::polar(1.0, kTau * bin * n / s.fft_size);
    const double hz = 1.0 * bin * s.sample_rate / s.fft_size;
    for (int band = 0; band < s.bands; ++band) {
      const double* at = &corners[band];
      const double height = hz < at[1] ? (hz - at[0]) / (at[1] - at[0]) : (at[2] - hz) / (at[2] - at[1]);
      sums[band] += std::abs(value) * std::max(0.0, height) * 2 / (at[2] - at[0]);
    }
  }
  std::vector<float> result(s.bands);
  for (int band = 0; band < s.bands; ++band) {
    result[band] =
        static_cast<float>(std::log(std::max(sums[band], s.log_floor)) / (s.log10 ? std::log(10) : 1));
  }
  return result;
}

double error_in_frame(const std::vector<float>& samples, int frame, const MelSettings& settings) {
  const Spectrogram mel = MelExtractor(settings)(samples);
  return mean_difference(std::span(mel.frame(frame), mel.bands), naive_mel_frame(samples, frame, settings));
}

std::vector<MelSettings> varied_settings() {
  return {*mel_preset("tacotron2"),
          *mel_preset("hifigan"),
          *mel_preset("speecht5"),
          {.sample_rate = 16000,
           .fft_size = 750,
           .window_size = 601,
           .hop_size = 125,
           .bands = 40,
           .min_hz = 50}};
}

Spectrogram mel_of(const Wave& wave, const MelSettings& settings = {}) {
  return MelExtractor(settings)(wave.samples);
}

TEST(Mel, MatchesANaiveTransformAtTheEdgesAndInTheMiddle) {
  for (const MelSettings& settings : varied_settings()) {
    const Wave wave = with_hiss(voice(0.2, -20, settings.sample_rate), -50);
    const int frames = frame_count(wave.samples.size(), settings);
    for (const int frame : {0, frames / 2, frames - 1})
      EXPECT_LT(error_in_frame(wave.samples, frame, settings), 1e-5);
  }
}

TEST(Mel, ClipsShorterThanThePaddingAreMirroredRepeatedly) {
  for (const int count : {37, 200, 513}) {
    EXPECT_LT(error_in_frame(hiss(count / 22050.0, -20, 22050).samples, 0, {}), 1e-4) << count;
  }
  EXPECT_LT(error_in_frame({0.001F}, 0, {}), 1e-4);
}

TEST(Mel, FrameCountsAreThoseThatVocodersExpect) {
  for (const int count : {0, 1, 255, 256, 257, 25599, 25600}) {
    const std::vector<float> samples(count);
    EXPECT_EQ(MelExtractor(*mel_preset("tacotron2"))(samples).frames, 1 + count / 256);
    EXPECT_EQ(MelExtractor(*mel_preset("hifigan"))(samples).frames, count / 256);
  }
}

TEST(Mel, SilenceLiesOnEachPresetsFloor) {
  EXPECT_FLOAT_EQ(mel_of(silence(0.1, 22050)).values.back(), std::log(1e-5F));
  EXPECT_FLOAT_EQ(mel_of(silence(0.1, 16000), *mel_preset("speecht5")).values.back(), -10);
}

TEST(Mel, EveryListedPresetExistsAndNoOther) {
  for (const std::string_view name : mel_preset_names()) EXPECT_NO_THROW(validate(mel_preset(name).value()));
  EXPECT_FALSE(mel_preset("tacotron"));
}

TEST(Mel, ThreadsSharingAnExtractorGetIdenticalResults) {
  const MelExtractor extract({.fft_size = 1280});  // A size that no other test has planned.
  const Wave wave = hiss(1, -20, 22050);
  std::array<Spectrogram, 6> results;
  {
    std::array<std::jthread, 6> threads;
    for (int index = 0; index < 6; ++index)
      threads[index] = std::jthread([&, index] { results[index] = extract(wave.samples); });
  }
  for (const Spectrogram& result : results) EXPECT_EQ(result.values, extract(wave.samples).values);
}

TEST(Mel, ImpossibleSettingsNameTheirField) {
  const auto error = [](const MelSettings& settings) { return error_of([&] { validate(settings); }); };
  EXPECT_TRUE(contains(error({.sample_rate = 8000}), "max_hz is 8000"));
  EXPECT_TRUE(contains(error({.window_size = 2048}), "window_size is 2048"));
  EXPECT_TRUE(contains(error({.hop_size = 0}), "hop_size is 0"));
  EXPECT_TRUE(contains(error({.bands = 1000}), "fewer bands"));
  EXPECT_TRUE(contains(error({.min_hz = NAN}), "min_hz"));
  EXPECT_TRUE(contains(error({.log_floor = 0}), "log_floor"));
}

TEST(Stft, SynthesisUndoesAnalysis) {
  for (const MelSettings& settings : varied_settings()) {
    for (const int frames : {1, 2, 20}) {
      const Wave wave = hiss(frames * settings.hop_size / 1000.0, -20, 1000);
      const auto again =
          Stft(settings).resynthesize(wave.samples, [](int, std::span<std::complex<float>>) {});
      EXPECT_LT(mean_difference(again, wave.samples), 1e-6);
    }
  }
}

TEST(GriffinLim, SoundHasTheMelThatWasAskedFor) {
  for (const MelSettings& settings : varied_settings()) {
    const Spectrogram mel = mel_of(with_hiss(voice(0.5, -20, settings.sample_rate), -50), settings);
    const auto error_after = [&](int iterations) {
      const Wave wave = griffin_lim(mel, settings, {iterations});
      EXPECT_EQ(std::ssize(wave.samples), mel.frames * settings.hop_size);
      const Spectrogram heard = mel_of(wave, settings);
      return mean_difference(std::span(heard.values).first(mel.values.size()), mel.values);
    };
    EXPECT_LT(error_after(60), 0.06);
    EXPECT_LT(error_after(60), error_after(2) / 2);
  }
}

TEST(GriffinLim, TheSeedDecidesTheResult) {
  const Spectrogram mel = mel_of(voice(0.1, -20, 22050));
  EXPECT_EQ(griffin_lim(mel, {}, {3, 1}).samples, griffin_lim(mel, {}, {3, 1}).samples);
  EXPECT_NE(griffin_lim(mel, {}, {3, 1}).samples, griffin_lim(mel, {}, {3, 2}).samples);
}

TEST(GriffinLim, GarbageOfAnyLengthGivesFiniteSound) {
  const std::array<float, 7> garbage{NAN, INFINITY, -INFINITY, 1e30F, -1e30F, 0, 50};
  std::mt19937 random(1);
  for (const MelSettings& settings : varied_settings()) {
    for (const int frames : {0, 1, 2, 9}) {
      Spectrogram mel(frames, settings.bands);
      for (float& value : mel.values) value = garbage[random() % garbage.size()];
      const Wave wave = griffin_lim(mel, settings);
      EXPECT_EQ(std::ssize(wave.samples), frames * settings.hop_size);
      EXPECT_TRUE(std::ranges::all_of(wave.samples, [](float sample) { return std::isfinite(sample); }));
    }
  }
  EXPECT_TRUE(contains(error_of([] { griffin_lim(Spectrogram(3, 40), {}); }), "80 bands"));
}

/// Each frame is a ripple of `order` half waves across the bands, with the given root mean square in dB.
Spectrogram with_ripple(int order, std::initializer_list<double> rms_db, const MelSettings& settings = {}) {
  const double units_per_db = (settings.log10 ? 1 : std::numbers::ln10) / 20;
  Spectrogram mel(static_cast<int>(rms_db.size()), 80);
  for (int index = 0; index < mel.frames * 80; ++index) {
    const double ripple = std::numbers::sqrt2 * std::cos(std::numbers::pi * order * (index % 80 + 0.5) / 80);
    mel.values[index] = static_cast<float>(rms_db.begin()[index / 80] * units_per_db * ripple);
  }
  return mel;
}

TEST(Mcd, IsTheRmsSpectralDifferenceInDecibels) {
  const Spectrogram flat(3, 80);
  for (const MelSettings& settings : {MelSettings{}, MelSettings{.log10 = true}}) {
    for (const int order : {1, 13}) {
      EXPECT_NEAR(mcd_dtw(with_ripple(order, {3, 3}, settings), flat, settings), 3, 1e-4);
    }
  }
  Spectrogram both = with_ripple(2, {3});
  std::ranges::transform(both.values, with_ripple(7, {4}).values, both.values.begin(), std::plus());
  EXPECT_NEAR(mcd_dtw(both, flat, {}), 5, 1e-4);
}

TEST(Mcd, OverallLevelAndFineDetailDoNotCount) {
  for (const int order : {0, 14})
    EXPECT_NEAR(mcd_dtw(with_ripple(order, {3}), Spectrogram(1, 80), {}), 0, 1e-4);
}

TEST(Mcd, TempoIsFreeButOrderIsNot) {
  const Spectrogram rising = with_ripple(1, {0, 1, 2});
  EXPECT_EQ(mcd_dtw(rising, with_ripple(1, {0, 0, 0, 1, 2, 2}), {}), 0);
  EXPECT_NEAR(mcd_dtw(rising, with_ripple(1, {2, 0}), {}), 1.75, 1e-4);
}

TEST(Mcd, ADroneScoresTheSameHoweverLongItIs) {
  for (const int frames : {1, 3, 50}) {
    EXPECT_NEAR(mcd_dtw(Spectrogram(frames, 80), with_ripple(1, {1, 4, 7}), {}), 4, 1e-4);
    EXPECT_NEAR(mcd_dtw(with_ripple(1, {1, 4, 7}), Spectrogram(frames, 80), {}), 4, 1e-4);
  }
}

TEST(Mcd, DigitalSilenceScoresLikeNearSilence) {
  const MelSettings settings = *mel_preset("speecht5");
  const Wave clean = joined({voice(0.3, -20, 16000), silence(1, 16000)});
  EXPECT_LT(mcd_dtw(mel_of(clean, settings), mel_of(with_hiss(clean, -110), settings), settings), 0.1);
}

TEST(Mcd, BrokenInputIsNeverAGoodScore) {
  EXPECT_TRUE(std::isnan(mcd_dtw(with_ripple(1, {0, NAN}), Spectrogram(2, 80), {})));
  EXPECT_TRUE(contains(error_of([] { mcd_dtw(Spectrogram(0, 80), Spectrogram(2, 80), {}); }), "0 frames"));
}

}  // namespace
}  // namespace tacodca::audio
