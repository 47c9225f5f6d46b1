#include "tacodca/audio.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>
#include <random>

#include "audio/mel.h"
#include "audio/stft.h"

namespace tacodca::audio {
namespace {

using Spectrum = std::span<std::complex<float>>;

constexpr float kMomentum = 0.99F;
constexpr int kFirstFitSteps = 20;
constexpr int kFitStepsPerIteration = 2;
constexpr float kTiny = 1e-12F;

/// Out of the log, and limited to what sound can give: full scale is about 30.
Spectrogram linear_mel(Spectrogram mel, const MelSettings& settings) {
  constexpr float kLoudest = 1e4F;
  const auto unit = static_cast<float>(settings.nepers_per_unit());
  for (float& value : mel.values) {
    value = std::isnan(value) ? kTiny : std::clamp(std::exp(unit * value), kTiny, kLoudest);
  }
  return mel;
}

/// Moves FFT magnitudes towards a mel frame by Richardson-Lucy steps: each bin is scaled by the weighted
/// mean of target / actual over its bands. That keeps it non-negative, and keeps its detail within a band.
class MelFitter {
 public:
  MelFitter(const MelSettings& settings, int bins)
      : filterbank_(settings), ratios_(settings.bands, 1.0F), gains_(bins), normalizers_(bins) {
    filterbank_.apply_transposed(ratios_, normalizers_);
    for (float& value : normalizers_) value = value > 0 ? 1 / value : 0;  // Silences bins outside every band.
  }

  void fit(const float* target, std::span<float> magnitudes, int steps) {
    for (int step = 0; step < steps; ++step) {
      filterbank_.apply(magnitudes, ratios_);
      for (std::size_t band = 0; band < ratios_.size(); ++band)
        ratios_[band] = target[band] / (ratios_[band] + kTiny);
      filterbank_.apply_transposed(ratios_, gains_);
      for (std::size_t bin = 0; bin < gains_.size(); ++bin)
        magnitudes[bin] *= gains_[bin] * normalizers_[bin];
    }
  }

 private:
  MelFilterbank filterbank_;
  std::vector<float> ratios_;
  std::vector<float> gains_;
  std::vector<float> normalizers_;
};

}  // namespace

Wave griffin_lim(const Spectrogram& log_mel, const MelSettings& settings, const GriffinLimOptions& options) {
  validate(settings);
  if (log_mel.bands != settings.bands || options.iterations < 0) {
    throw std::invalid_argument(
        fmt::format("Griffin-Lim needs {} bands and 0 or more iterations, but got {} and {}", settings.bands,
                    log_mel.bands, options.iterations));
  }
  const Spectrogram mel = linear_mel(log_mel, settings);
  const Stft stft(settings);
  const std::size_t bins = stft.bins();
  MelFitter fitter(settings, stft.bins());
  std::vector<float> magnitudes(bins);

  std::mt19937_64 random(options.seed);
  std::vector<float> samples = stft.synthesize(mel.frames, [&](int frame, Spectrum spectrum) {
    std::ranges::fill(magnitudes, 1.0F);
    fitter.fit(mel.frame(frame), magnitudes, kFirstFitSteps);
    for (std::size_t bin = 0; bin < bins; ++bin) {
      const float turns = static_cast<float>(random() >> 40) * 0x1p-24F;
      spectrum[bin] = std::polar(magnitudes[bin], 2 * std::numbers::pi_v<float> * turns);
    }
  });

  // Only the mel is imposed, not one guess at the magnitudes under it, so harmonics finer than a band can
  // form.
  std::vector<float> found(bins);
  const auto impose_mel = [&](int frame, Spectrum spectrum) {
    for (std::size_t bin = 0; bin < bins; ++bin) found[bin] = magnitude(spectrum[bin]) + kTiny;
    magnitudes = found;
    fitter.fit(mel.frame(frame), magnitudes, kFitStepsPerIteration);
    for (std::size_t bin = 0; bin < bins; ++bin) spectrum[bin] *= magnitudes[bin] / found[bin];
  };

  // The transform is linear, so momentum can act on the samples, and no spectra need to be stored.
  std::vector<float> ahead = samples;
  for (int iteration = 0; iteration < options.iterations; ++iteration) {
    std::vector<float> next = stft.resynthesize(ahead, impose_mel);
    for (std::size_t index = 0; index < next.size(); ++index) {
      ahead[index] = next[index] + kMomentum * (next[index] - samples[index]);
    }
    samples = std::move(next);
  }
  return {settings.sample_rate, std::move(samples)};
}

}  // namespace tacodca::audio
