#include "models/vocoders/spectral_loss.h"

#include <array>

#include "models/vocoders/frequency_grid.h"

namespace tacodca::model {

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
}

Tensor SpectralLoss::Resolution::log_power(const Tensor& sound) const {
  constexpr double kFloor = 1e-9;  // 90 dB under full scale.
  const std::int64_t size = window.size(0);
  const Tensor padded = sound.size(1) < size ? at::constant_pad_nd(sound, {0, size - sound.size(1)}) : sound;
  const Tensor parts = at::view_as_real(at::fft_rfft(padded.unfold(1, size, size / 2) * window)).flatten(2);
  return (parts.square().matmul(filterbank) + kFloor).log();
}

Tensor SpectralLoss::operator()(const Tensor& sound, const Tensor& target) const {
  std::vector<Tensor> distances;
  distances.reserve(resolutions_.size());
  for (const Resolution& resolution : resolutions_) {
    const Tensor heard = resolution.log_power(sound);
    const Tensor wanted = resolution.log_power(target);
    const Tensor root = (0.25 * wanted).exp();
    const Tensor relative = ((0.25 * heard).exp() - root).abs().mean({1, 2}) / root.mean({1, 2});
    distances.push_back(0.5 * at::l1_loss(heard, wanted) + relative.mean());
  }
  return at::stack(distances).mean();
}

}  // namespace tacodca::model
