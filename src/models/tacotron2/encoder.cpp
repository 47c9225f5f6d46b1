#include "models/tacotron2/encoder.h"

namespace tacodca::model {
namespace {

std::vector<ops::ConvolutionBlock> make_blocks(ops::Parameters& parameters,
                                               const config::ModelSettings& settings) {
  std::vector<ops::ConvolutionBlock> blocks;
  blocks.reserve(settings.encoder_layers);
  for (int layer = 0; layer < settings.encoder_layers; ++layer) {
    blocks.emplace_back(parameters, "encoder.convolution" + std::to_string(layer), settings.encoder_dim,
                        settings.encoder_dim, ops::Activation::kRelu, settings.encoder_dropout);
    blocks.back().add_identity(Encoder::kIdentityGain);
  }
  return blocks;
}

Tensor read(const LstmWeights& lstm, const Tensor& values, const ops::Ragged& text, bool backwards,
            const ops::Pass& pass) {
  const ops::StepLayout layout(text.lengths());
  const auto turned = [&](std::int64_t utterance, std::int64_t position) {
    return backwards ? text.length(utterance) - 1 - position : position;
  };
  const Tensor inputs = ops::gather_rows(values, layout, [&](std::int64_t utterance, std::int64_t step) {
    return text.row(utterance, turned(utterance, step));
  });
  const Tensor hidden =
      attention::lstm_scan(lstm.feed(inputs, pass.context), lstm.recurrent, layout, pass.context);
  return ops::gather_rows(hidden, text, [&](std::int64_t utterance, std::int64_t position) {
    return layout.row(utterance, turned(utterance, position));
  });
}

}  // namespace

Encoder::Encoder(ops::Parameters& parameters, const config::ModelSettings& settings, int symbols)
    : embedding_(parameters.uniform("encoder.embedding", {symbols, settings.encoder_dim}, 0.3)),
      blocks_(make_blocks(parameters, settings)),
      forward_(parameters, "encoder.forward", settings.encoder_dim, 0, settings.encoder_dim / 2),
      backward_(parameters, "encoder.backward", settings.encoder_dim, 0, settings.encoder_dim / 2) {}

Tensor Encoder::operator()(const Tensor& tokens, const ops::Ragged& text, const ops::Pass& pass,
                           const Tensor& speakers) const {
  const auto with_speakers = [&](const Tensor& rows) { return speakers.defined() ? rows + speakers : rows; };
  Tensor values = with_speakers(embedding_.index_select(0, tokens));
  for (const ops::ConvolutionBlock& block : blocks_) values = block(values, text, pass);
  return with_speakers(
      at::cat({read(forward_, values, text, false, pass), read(backward_, values, text, true, pass)}, 1));
}

}  // namespace tacodca::model
