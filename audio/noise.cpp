#include "audio/noise.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

#include "audio/biquad.h"
#include "audio/quantile.h"
#include "audio/stft.h"
#include "tacodca/audio.h"

namespace tacodca::audio {
namespace {

constexpr double kSpeechWindowSeconds = 0.04;
/// Long enough to tell a tone from the harmonics of a voice, whose pitch never holds so still.
constexpr double kToneWindowSeconds = 0.7;
constexpr double kLowestVoiceHz = 60;
constexpr float kMinPower = 1e-16F;

/// A clip's power spectra, scaled so that a frame's bins add up to its mean square.
struct PowerSpectra {
  PowerSpectra(const Wave& wave, double window_seconds)
      : size(static_cast<int>(std::bit_ceil(static_cast<unsigned>(window_seconds * wave.sample_rate)))),
        bin_hz(static_cast<double>(wave.sample_rate) / size),
        stft({.fft_size = size, .window_size = size, .hop_size = size / 4}),
        powers(1 + static_cast<int>(wave.samples.size()) / (size / 4), stft.bins()) {
    constexpr float kHannPower = 0.375F;
    const float scale = 2 / (kHannPower * static_cast<float>(size) * static_cast<float>(size));
    stft.analyze(wave.samples, [&](int frame, std::span<std::complex<float>> spectrum) {
      std::ranges::transform(spectrum, powers.frame(frame), [&](auto bin) { return scale * power(bin); });
    });
  }

  int bin_of(double hz) const { return std::min(powers.bands, static_cast<int>(std::ceil(hz / bin_hz))); }

  /// Each frame's power in the bins from `first` up to `end`.
  std::vector<float> band(int first, int end) const {
    std::vector<float> sums(powers.frames);
    for (int frame = 0; frame < powers.frames; ++frame)
      sums[frame] = std::accumulate(powers.frame(frame) + first, powers.frame(frame) + end, 0.0F);
    return sums;
  }

  /// Multiplies each bin by gain(frame, bin), in the order of the frames.
  template <class Gain>
  void filter(Wave& wave, const Gain& gain) const {
    const std::size_t count = wave.samples.size();
    wave.samples.resize(count + size / 4);  // Or the samples after the last whole hop would be lost.
    wave.samples = stft.resynthesize(wave.samples, [&](int frame, std::span<std::complex<float>> spectrum) {
      for (int bin = 0; bin < powers.bands; ++bin) spectrum[bin] *= gain(frame, bin);
    });
    wave.samples.resize(count);
  }

  int size;
  double bin_hz;
  Stft stft;
  Spectrogram powers;
};

/// The steady noise in each bin. Every stretch of bins is averaged over its own quietest frames, so that a
/// clip needs no long pause: the low bins rest during an "s", and the high ones during an "m".
std::vector<float> noise_spectrum(const PowerSpectra& spectra) {
  constexpr int kBinsTogether = 24;
  constexpr double kQuietShare = 0.12;
  constexpr float kBias = 1.6F;  // The quietest frames of pure noise lie this far under its mean.
  const Spectrogram& powers = spectra.powers;
  std::vector<float> noise(powers.bands);
  for (int first = 0; first < powers.bands; first += kBinsTogether) {
    const int end = std::min(powers.bands, first + kBinsTogether);
    const std::vector<float> levels = spectra.band(first, end);
    std::vector<int> frames;
    for (int frame = 0; frame < powers.frames; ++frame) {
      if (levels[frame] > kMinPower) frames.push_back(frame);  // Digital silence is padding, not the room.
    }
    std::ranges::stable_sort(frames, {}, [&](int frame) { return levels[frame]; });
    frames.resize(static_cast<std::size_t>(std::ceil(kQuietShare * static_cast<double>(frames.size()))));
    for (const int frame : frames) {
      for (int bin = first; bin < end; ++bin)
        noise[bin] += kBias * powers.frame(frame)[bin] / static_cast<float>(frames.size());
    }
  }
  return noise;
}

/// Returns the power that it took out.
double remove_hum(Wave& wave) {
  constexpr double kHighestHumHz = 2000;
  constexpr double kMainsDrift = 0.004;
  constexpr int kNeighbours = 12;
  constexpr float kProminence = 16;
  if (wave.seconds() < 2 * kToneWindowSeconds) return 0;
  const PowerSpectra spectra(wave, kToneWindowSeconds);
  std::vector<float> steady(spectra.bin_of(kHighestHumHz));
  for (int bin = 0; bin < std::ssize(steady); ++bin) steady[bin] = quantile(spectra.band(bin, bin + 1), 0.25);

  std::vector<float> gains(spectra.powers.bands, 1);
  double removed = 0;
  for (int bin = spectra.bin_of(40); bin + kNeighbours < std::ssize(steady); ++bin) {
    const double hz = bin * spectra.bin_hz;
    const double offset = std::min(std::abs(std::remainder(hz, 50)), std::abs(std::remainder(hz, 60)));
    if (offset > kMainsDrift * hz + spectra.bin_hz / 2) continue;
    const float around = quantile<float>({&steady[bin - kNeighbours], &steady[bin + kNeighbours]}, 0.5);
    if (steady[bin] <= kProminence * around + kMinPower) continue;
    for (int near = bin - 2; near <= bin + 2; ++near) {  // The main lobe of the window.
      if (std::exchange(gains[near], 0) > 0) removed += steady[near];
    }
  }
  if (removed > 0) spectra.filter(wave, [&](int /*frame*/, int bin) { return gains[bin]; });
  return removed;
}

}  // namespace

NoiseLevels measure_noise(const Wave& wave) {
  if (wave.seconds() < 4 * kSpeechWindowSeconds) return {};
  Wave without_hum = high_pass(wave, 10);  // A constant offset is not heard.
  const double hum = remove_hum(without_hum);
  const PowerSpectra spectra(without_hum, kSpeechWindowSeconds);
  const int lowest = spectra.bin_of(1.5 * kLowestVoiceHz);
  const std::vector<float> levels = spectra.band(lowest, spectra.powers.bands);
  // The mean of the frames within 25 dB of the loud ones, so that the length of the pauses does not matter.
  const float quiet = quantile(levels, 0.95) / 300;
  double speech = 0;
  for (const float level : levels) speech += level >= quiet ? level : 0;
  speech /= static_cast<double>(std::ranges::count_if(levels, [&](float level) { return level >= quiet; }));
  if (!(speech > kMinPower)) return {};

  const auto in_db = [&](double power) {
    return std::max(NoiseLevels::kNone, 10 * std::log10(power / speech));
  };
  const std::vector<float> noise = noise_spectrum(spectra);
  const std::vector<float> rumble = spectra.band(0, spectra.bin_of(0.8 * kLowestVoiceHz));
  return {in_db(std::accumulate(noise.begin() + lowest, noise.end(), 0.0)), in_db(hum),
          in_db(std::accumulate(rumble.begin(), rumble.end(), 0.0) / static_cast<double>(rumble.size()))};
}

Wave high_pass(Wave wave, double hz) {
  for (int pass = 0; pass < 2 && !wave.samples.empty(); ++pass) {
    for (const double q : {0.5412, 1.3066}) {
      Biquad filter(1, 0, 0, hz, q, wave.sample_rate);
      const float first = wave.samples.front();  // Taken off, so that the filter does not ring at the start.
      for (float& sample : wave.samples) sample = static_cast<float>(filter(sample - first));
    }
    std::ranges::reverse(wave.samples);
  }
  return wave;
}

Wave denoise(Wave wave) {
  // The decision-directed estimate of each bin's signal-to-noise ratio (Ephraim and Malah 1984).
  constexpr float kMemory = 0.96F;
  constexpr float kMinGain = 0.06F;
  if (wave.seconds() < 4 * kSpeechWindowSeconds) return wave;
  remove_hum(wave);
  const PowerSpectra spectra(wave, kSpeechWindowSeconds);
  const std::vector<float> noise = noise_spectrum(spectra);
  const int frames = spectra.powers.frames;
  // Run both ways and averaged, since one way lags behind each onset and smears each ending.
  Spectrogram ratios(frames, spectra.powers.bands);
  for (const bool forwards : {true, false}) {
    std::vector<float> last(noise.size());
    for (int count = 0; count < frames; ++count) {
      const int frame = forwards ? count : frames - 1 - count;
      for (std::size_t bin = 0; bin < noise.size(); ++bin) {
        const float heard = spectra.powers.frame(frame)[bin] / (noise[bin] + kMinPower);
        const float ratio = std::lerp(std::max(heard - 1, 0.0F), last[bin], kMemory);
        last[bin] = heard * (ratio / (1 + ratio)) * (ratio / (1 + ratio));
        ratios.frame(frame)[bin] += ratio / 2;
      }
    }
  }
  spectra.filter(wave, [&](int frame, int bin) {
    const float ratio = ratios.frame(frame)[bin];
    return std::max(kMinGain, ratio / (1 + ratio));
  });
  return wave;
}

}  // namespace tacodca::audio
