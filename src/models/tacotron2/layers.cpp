#include "models/tacotron2/layers.h"

#include "models/bidirectional.h"
#include "models/tacotron2/encoder.h"
#include "ops/convolution.h"

namespace tacodca::model {
namespace {

SequenceLayer in_turn(std::vector<ops::ConvolutionBlock> blocks) {
  return std::bind_front(ops::ConvolutionBlock::in_turn, std::move(blocks));
}

SequenceLayer make_encoder(ops::Parameters& parameters, const config::ModelSettings& s) {
  std::vector<ops::ConvolutionBlock> blocks;
  for (int layer = 0; layer < s.encoder_layers; ++layer) {
    blocks.emplace_back(parameters, "encoder.convolution" + std::to_string(layer), s.encoder_dim,
                        s.encoder_dim, ops::Activation::kRelu, s.encoder_dropout);
    blocks.back().add_identity(Encoder::kIdentityGain);
  }
  return [convolutions = in_turn(std::move(blocks)),
          lstm = make_bidirectional(parameters, "encoder", s.encoder_dim, s.encoder_dim / 2,
                                    kernels::CellKind::kLstm)](
             const Tensor& values, const ops::Ragged& ragged, const ops::Pass& pass) {
    return lstm(convolutions(values, ragged, pass), ragged, pass);
  };
}

DecoderLayers describe_decoder(const config::ModelSettings& s) {
  return {.cell = kernels::CellKind::kLstm, .prenet_output_dim = s.prenet_dim, .residual_layers = 0};
}

Postnet make_postnet(ops::Parameters& parameters, const config::ModelSettings& s, int bands) {
  std::vector<ops::ConvolutionBlock> blocks;
  for (int layer = 0; layer < s.postnet_layers; ++layer) {
    const bool last = layer + 1 == s.postnet_layers;
    blocks.emplace_back(parameters, "postnet.convolution" + std::to_string(layer),
                        layer == 0 ? bands : s.postnet_dim, last ? bands : s.postnet_dim,
                        last ? ops::Activation::kNone : ops::Activation::kTanh, last ? 0 : s.postnet_dropout);
  }
  return {in_turn(std::move(blocks)), static_cast<int>(ops::ConvolutionBlock::kTaps / 2 * s.postnet_layers)};
}

}  // namespace

Layers tacotron2_layers() { return {make_encoder, describe_decoder, make_postnet}; }

}  // namespace tacodca::model
