#include "models/vocoders/spectral_loss.h"

#include <array>

#include "models/vocoders/frequency_grid.h"
#include "ops/fourier.h"
#include "ops/matmul.h"

namespace tacodca::model {
namespace {

constexpr std::size_t kPhaseResolution = 1;
constexpr double kHighestPhaseHz = 4400;

/// Both are [real and imaginary, batch, frames, bins].
Tensor phase_distance(const Tensor& heard, const Tensor& wanted) {
  const auto dot = [](const Tensor& first, const Tensor& second) { return (first * second).sum(0) + 1e-10; };
  const Tensor power = dot(heard, heard);
  const Tensor wanted_power = dot(wanted, wanted);
  const Tensor cosine = dot(heard, wanted) * power.rsqrt() * wanted_power.rsqrt();
  // The phase of a bin that is nearly empty has a steep gradient, and means little.
  const Tensor trust = (power / (power + 0.1 * wanted_power)).detach();
  const Tensor loudness = wanted_power.sqrt().sqrt();
  return (((1 - cosine) * trust * loudness).sum({1, 2}) / loudness.sum({1, 2})).mean();
}

}  // namespace

SpectralLoss::SpectralLoss(int sample_rate, at::Device device) {
  constexpr std::array kSecondsAndBands{std::pair(0.008, 24), std::pair(0.032, 80), std::pair(0.064, 128)};
  for (const auto& [seconds, bands] : kSecondsAndBands) {
    const int size = quick_fft_size(0.9 * seconds * sample_rate);
    const Tensor window = at::hann_window(size);
    Tensor triangles = interpolation(mel_spaced_hz(bands, sample_rate), bin_hz(size, sample_rate));
    triangles = triangles.index({triangles.sum(1) > 0.05});
    resolutions_.push_back({(window / window.norm()).to(device),
                            (triangles.t() / triangles.sum(1)).repeat_interleave(2, 0).to(device)});
  }
  const auto size = static_cast<double>(resolutions_[kPhaseResolution].window.size(0));
  phase_bins_ = std::llround(kHighestPhaseHz / sample_rate * size);
}

Tensor SpectralLoss::Resolution::stft(const Tensor& sound) const {
  const std::int64_t size = window.size(0);
  const Tensor padded = sound.size(1) < size ? at::constant_pad_nd(sound, {0, size - sound.size(1)}) : sound;
  return ops::stft(padded, window, size / 2);
}

Tensor SpectralLoss::Resolution::magnitude_distance(const Tensor& heard, const Tensor& wanted) const {
  constexpr double kFloor = 1e-9;  // 90 dB under full scale.
  const auto log_power = [&](const Tensor& parts) {
    const Tensor powers = ops::linear(parts.flatten(2).flatten(0, 1).square(), filterbank.t(), {});
    return (powers.view({parts.size(0), parts.size(1), -1}) + kFloor).log();
  };
  const Tensor level = log_power(heard);
  const Tensor wanted_level = log_power(wanted);
  const Tensor root = (0.25 * wanted_level).exp();
  const Tensor relative = ((0.25 * level).exp() - root).abs().mean({1, 2}) / root.mean({1, 2});
  return 0.5 * at::l1_loss(level, wanted_level) + relative.mean();
}

SpectralDistances SpectralLoss::operator()(const Tensor& sound, const Tensor& target) const {
  std::vector<Tensor> magnitudes;
  Tensor phase;
  const auto low_bins = [&](const Tensor& spectra) {
    return spectra.slice(2, 0, phase_bins_).movedim(3, 0).contiguous();
  };
  for (std::size_t index = 0; index < resolutions_.size(); ++index) {
    const Tensor heard = resolutions_[index].stft(sound);
    const Tensor wanted = resolutions_[index].stft(target);
    magnitudes.push_back(resolutions_[index].magnitude_distance(heard, wanted));
    if (index == kPhaseResolution) phase = phase_distance(low_bins(heard), low_bins(wanted));
  }
  return {at::stack(magnitudes).mean(), phase};
}

}  // namespace tacodca::model
