#include "models/tacotron2/frame_discriminator.h"

#include <fmt/format.h>

#include "ops/matmul.h"

namespace tacodca::model {
namespace {

constexpr int kHidden = 64;
constexpr std::array kTaps{5, 3, 3};
constexpr std::array kStrides{1, 2, 1};

}  // namespace

FrameDiscriminator::FrameDiscriminator(int width, int speakers, std::uint64_t seed, at::Device device)
    : parameters_(seed, device) {
  const std::array widths{width, kHidden, kHidden, 1};
  for (std::size_t layer = 0; layer < kTaps.size(); ++layer) {
    const std::string name = fmt::format("discriminator.{}.", layer);
    const int inputs = kTaps[layer] * widths[layer];
    weights_[layer] =
        parameters_.uniform(name + "weight", {widths[layer + 1], inputs}, 1 / std::sqrt(inputs));
    biases_[layer] = parameters_.weight(name + "bias", at::zeros({speakers, 1, widths[layer + 1]}));
  }
}

Tensor FrameDiscriminator::operator()(const Tensor& segments, const Tensor& speakers,
                                      const ops::ExecutionContext& context) const {
  Tensor values = segments;
  for (std::size_t layer = 0; layer < kTaps.size(); ++layer) {
    if (layer > 0) values = at::leaky_relu(values, 0.2);
    const Tensor patches = values.unfold(1, kTaps[layer], kStrides[layer]).transpose(2, 3).flatten(2);
    values = ops::linear(patches.flatten(0, 1), weights_[layer], context)
                 .view({patches.size(0), patches.size(1), -1}) +
             biases_[layer].index_select(0, speakers);
  }
  return values.squeeze(2);
}

}  // namespace tacodca::model
