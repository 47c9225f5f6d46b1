#include "audio/mel.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <stdexcept>

#include "audio/wave.h"

namespace tacodca::audio {
namespace {

// Slaney's scale is linear up to 1 kHz, and logarithmic above.
constexpr double kKneeHz = 1000;
constexpr double kKneeMel = 15;
constexpr double kLogHzPerMel = 0.06875177742094912;  // ln(6.4) / 27

double hz_to_mel(double hz) {
  return hz < kKneeHz ? hz * kKneeMel / kKneeHz : kKneeMel + std::log(hz / kKneeHz) / kLogHzPerMel;
}

double mel_to_hz(double mel) {
  return mel < kKneeMel ? mel * kKneeHz / kKneeMel : kKneeHz * std::exp((mel - kKneeMel) * kLogHzPerMel);
}

void require_range(std::string_view field, double value, double low, double high,
                   std::string_view note = "") {
  if (value >= low && value <= high) return;
  throw std::invalid_argument(
      fmt::format("{} is {}, but must be from {} to {}{}", field, value, low, high, note));
}

}  // namespace

void validate(const MelSettings& settings) { const MelFilterbank checks_everything(settings); }

std::vector<double> band_corners_hz(const MelSettings& settings) {
  std::vector<double> corners(settings.bands + 2);
  for (int corner = 0; corner < settings.bands + 2; ++corner) {
    corners[corner] = mel_to_hz(
        std::lerp(hz_to_mel(settings.min_hz), hz_to_mel(settings.max_hz), corner / (settings.bands + 1.0)));
  }
  return corners;
}

MelFilterbank::MelFilterbank(const MelSettings& settings) {
  require_range("sample_rate", settings.sample_rate, kMinSampleRate, kMaxSampleRate);
  require_range("fft_size", settings.fft_size, 16, 65536);
  require_range("window_size", settings.window_size, 16, settings.fft_size, " (fft_size)");
  require_range("hop_size", settings.hop_size, 1, settings.window_size, " (window_size)");
  require_range("bands", settings.bands, 1, 1024);
  require_range("max_hz", settings.max_hz, 1, settings.sample_rate / 2.0, " (half of sample_rate)");
  require_range("min_hz", settings.min_hz, 0, settings.max_hz - 1, " (under max_hz)");
  require_range("log_floor", settings.log_floor, 1e-30, 1);

  const double hz_per_bin = static_cast<double>(settings.sample_rate) / settings.fft_size;
  const std::vector<double> corners = band_corners_hz(settings);
  for (int index = 0; index < settings.bands; ++index) {
    const double low = corners[index];
    const double middle = corners[index + 1];
    const double high = corners[index + 2];
    Band band{static_cast<int>(low / hz_per_bin) + 1, {}};
    for (int bin = band.first_bin; bin <= settings.fft_size / 2 && bin * hz_per_bin < high; ++bin) {
      const double hz = bin * hz_per_bin;
      const double height = std::min((hz - low) / (middle - low), (high - hz) / (high - middle));
      band.weights.push_back(static_cast<float>(height * 2 / (high - low)));
    }
    if (band.weights.empty()) {
      throw std::invalid_argument(fmt::format(
          "bands is {}, so the band at {:.0f} Hz holds no FFT bin; use fewer bands or a larger fft_size",
          settings.bands, middle));
    }
    bands_.push_back(std::move(band));
  }
}

void MelFilterbank::apply(std::span<const float> magnitudes, std::span<float> mel) const {
  std::ranges::transform(bands_, mel.begin(), [&](const Band& band) {
    return std::transform_reduce(band.weights.begin(), band.weights.end(), &magnitudes[band.first_bin], 0.0F);
  });
}

void MelFilterbank::apply_transposed(std::span<const float> mel, std::span<float> magnitudes) const {
  std::ranges::fill(magnitudes, 0.0F);
  for (std::size_t index = 0; index < bands_.size(); ++index) {
    const float level = mel[index];
    float* bin = &magnitudes[bands_[index].first_bin];
    for (const float weight : bands_[index].weights) *bin++ += weight * level;
  }
}

struct MelExtractor::Transforms {
  MelFilterbank filterbank;  // Made first, because it checks the settings.
  Stft stft;
};

MelExtractor::MelExtractor(const MelSettings& settings)
    : settings_(settings),
      transforms_(std::make_shared<const Transforms>(Transforms{MelFilterbank(settings), Stft(settings)})) {}

Spectrogram MelExtractor::operator()(std::span<const float> samples) const {
  Spectrogram result(frame_count(samples.size(), settings_), settings_.bands);
  std::vector<float> magnitudes(transforms_->stft.bins());
  transforms_->stft.analyze(samples, [&](int frame, std::span<std::complex<float>> spectrum) {
    std::ranges::transform(spectrum, magnitudes.begin(),
                           [](std::complex<float> bin) { return magnitude(bin); });
    transforms_->filterbank.apply(magnitudes, std::span(result.frame(frame), result.bands));
  });
  const auto floor = static_cast<float>(settings_.log_floor);
  const float unit = settings_.log10 ? std::numbers::log10e_v<float> : 1.0F;
  for (float& value : result.values) value = unit * std::log(std::max(value, floor));
  return result;
}

}  // namespace tacodca::audio
