#include "models/vocoders/discriminator.h"

#include <fmt/format.h>

#include "models/vocoders/frequency_grid.h"
#include "ops/fourier.h"
#include "tacodca/amp.h"

namespace tacodca::model {

Discriminator::Discriminator(int sample_rate, std::uint64_t seed, at::Device device)
    : parameters_(seed, device) {
  constexpr std::int64_t kHidden = 96;
  struct Shape {
    double window_seconds;
    std::int64_t ranges, patch_frames;
  };
  for (const auto& [seconds, ranges, patch_frames] : {Shape{0.044, 8, 4}, Shape{0.0055, 4, 16}}) {
    const int size = quick_fft_size(seconds * sample_rate);
    const Tensor window = at::hann_window(size);
    Resolution resolution{(window / window.norm()).to(device), ranges, patch_frames};
    const std::array<std::int64_t, 4> widths{size / 2 / ranges * patch_frames, kHidden, kHidden, 1};
    for (int layer = 0; layer < 3; ++layer) {
      const std::string name = fmt::format("discriminator.{}.{}.", resolutions_.size(), layer);
      resolution.weights[layer] =
          parameters_.uniform(name + "weight", {ranges, widths[layer], widths[layer + 1]},
                              std::sqrt(3.0 / static_cast<double>(widths[layer])));
      resolution.biases[layer] = parameters_.weight(name + "bias", at::zeros({ranges, 1, widths[layer + 1]}));
    }
    resolutions_.push_back(std::move(resolution));
  }
}

std::array<Tensor, 3> Discriminator::Resolution::operator()(const Tensor& sound) const {
  constexpr double kFloor = 1e-8;  // 80 dB under full scale, so that silence is not judged.
  const std::int64_t size = window.size(0);
  const std::int64_t bins = size / 2 / ranges;
  const std::int64_t shortest = size + patch_frames * size / 2;
  const Tensor padded = at::constant_pad_nd(sound, {0, std::max<std::int64_t>(0, shortest - sound.size(1))});
  const std::vector<Tensor> parts = ops::stft(padded, window, size / 2).square().unbind(3);
  const Tensor patches = (parts[0] + parts[1] + kFloor)
                             .log()
                             .narrow(1, 0, parts[0].size(1) / patch_frames * patch_frames)
                             .narrow(2, 0, ranges * bins)
                             .reshape({-1, patch_frames, ranges, bins})
                             .permute({2, 0, 1, 3})
                             .flatten(2);
  // The level varies far more than the texture does, and would drown it.
  Tensor values = 0.5 * (patches - 0.9 * patches.mean(2, /*keepdim=*/true)) + 0.5;
  std::array<Tensor, 3> outputs;
  for (int layer = 0; layer < 3; ++layer) {
    values = at::baddbmm(biases[layer], values, weights[layer]);
    if (layer < 2) values = at::leaky_relu(values, 0.2);
    outputs[layer] = values;
  }
  return outputs;
}

AdversarialLosses Discriminator::operator()(const Tensor& sound, const Tensor& recording) const {
  const ops::NoAutocast no_autocast;
  std::vector<Tensor> own, vocoders;
  for (const Resolution& judge : resolutions_) {
    const std::array<Tensor, 3> fake = judge(sound), real = judge(recording);
    own.push_back((1 - real[2]).square().mean() + fake[2].square().mean());
    vocoders.push_back((1 - fake[2]).square().mean() + at::l1_loss(fake[1], real[1].detach()));
  }
  return {at::stack(own).mean(), at::stack(vocoders).mean()};
}

}  // namespace tacodca::model
