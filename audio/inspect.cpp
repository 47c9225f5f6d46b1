#include "audio/inspect.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "audio/levels.h"
#include "audio/quantile.h"
#include "audio/stft.h"
#include "audio/trim.h"

namespace tacodca::audio {
namespace {

constexpr float kSilentDb = -60;

/// A rounded peak can hold its top value for two samples; only a clipped one holds it for three.
double clipped_share(const std::vector<float>& samples, float lowest, float highest) {
  constexpr std::size_t kShortestRun = 3;
  constexpr float kNearly = 0.99999F;
  const float half_peak = std::max(-lowest, highest) / 2;
  const float top = std::max(highest * kNearly, half_peak);
  const float bottom = std::min(lowest * kNearly, -half_peak);
  std::size_t clipped = 0;
  std::size_t run = 0;
  for (const float sample : samples) {
    run = sample >= top || sample <= bottom ? run + 1 : 0;
    if (run >= kShortestRun) clipped += run == kShortestRun ? kShortestRun : 1;
  }
  return static_cast<double>(clipped) / static_cast<double>(samples.size());
}

/// Looks for a cliff and not a level, because a bright recording's noise can lie above a dull one's speech.
double bandwidth_hz(const Wave& wave) {
  constexpr int kFftSize = 1024;
  constexpr int kBands = 128;
  constexpr double kLowestCliffHz = 3000;
  constexpr double kCliff = 300;      // 25 dB down within an eighth of the frequency,
  constexpr double kEmptiness = 1e5;  // to 50 dB under the strongest band.

  std::array<double, kBands> powers{};
  const Stft stft({.fft_size = kFftSize, .window_size = kFftSize, .hop_size = kFftSize, .centered = false});
  stft.analyze(wave.samples, [&](int /*frame*/, std::span<std::complex<float>> spectrum) {
    for (int bin = 2; bin < kFftSize / 2; ++bin)
      powers[bin * kBands / (kFftSize / 2)] += power(spectrum[bin]);
  });

  const double band_hz = wave.sample_rate / 2.0 / kBands;
  const double strongest = std::ranges::max(powers);
  for (int band = kBands - 1; (band + 1) * band_hz >= kLowestCliffHz; --band) {
    const int foot = band + std::max(2, band / 8);
    if (foot >= kBands) continue;
    const double beyond = *std::max_element(powers.begin() + foot, powers.end());
    if (powers[band] > beyond * kCliff && strongest > beyond * kEmptiness) {
      while (band + 1 < foot && powers[band + 1] > beyond * kCliff) ++band;
      return (band + 1) * band_hz;
    }
  }
  return wave.sample_rate / 2.0;
}

double longest_pause_seconds(const Wave& wave) {
  const std::vector<SampleRange> speech = speech_segments(wave, CleanupSettings{}.trim_db);
  std::size_t longest = 0;
  for (std::size_t index = 1; index < speech.size(); ++index) {
    longest = std::max(longest, speech[index].begin - speech[index - 1].end);
  }
  return static_cast<double>(longest) / wave.sample_rate;
}

}  // namespace

Inspection inspect(const Wave& wave) {
  Inspection result{.bandwidth_hz = wave.sample_rate / 2.0};
  if (wave.samples.empty()) return result;
  const auto [lowest, highest] = std::ranges::minmax(wave.samples);
  result.peak = std::max(-lowest, highest);
  const std::vector<float> levels = measure_levels(wave).wide_db;
  result.silent = std::ranges::max(levels) < kSilentDb;
  if (result.silent) return result;
  const std::size_t inner = std::min<std::size_t>(1, levels.size() - 1);
  const float loud = quantile(levels, 0.9);
  result.start_db = std::min(levels.front(), levels[inner]) - loud;
  result.end_db = std::min(levels.back(), levels[levels.size() - 1 - inner]) - loud;
  result.clipped_share = clipped_share(wave.samples, lowest, highest);
  result.bandwidth_hz = bandwidth_hz(wave);
  result.longest_pause_seconds = longest_pause_seconds(wave);
  return result;
}

}  // namespace tacodca::audio
