#include "models/tacotron/layers.h"

#include "models/tacotron/cbhg.h"

namespace tacodca::model {
namespace {

constexpr int kPostnetContextFrames = 32;
constexpr int kPostnetBlockFrames = 64;

int half(int width) { return (width + 1) / 2; }

SequenceLayer make_cbhg_encoder(ops::Parameters& parameters, const config::ModelSettings& s) {
  const int channels = half(s.encoder_dim);
  const auto prenet_layer = [&](const std::string& name, int out) {
    return std::pair(ops::LinearLayer(parameters, name, s.encoder_dim, out),
                     ops::Dropout(name, s.encoder_dropout));
  };
  const std::array prenet{prenet_layer("encoder.prenet0", s.encoder_dim),
                          prenet_layer("encoder.prenet1", channels)};
  const Cbhg cbhg(parameters, "encoder", {channels, s.encoder_layers, channels, channels}, 0);
  return [=](Tensor values, const ops::Ragged& text, const ops::Pass& pass) {
    for (const auto& [layer, dropout] : prenet)
      values = dropout(layer(values, pass.context).relu_(), pass, text);
    return cbhg(values, text, pass);
  };
}

DecoderLayers describe_gru_decoder(const config::ModelSettings& s) {
  return {.cell = kernels::CellKind::kGru, .prenet_output_dim = half(s.prenet_dim), .residual_layers = 2};
}

Postnet make_cbhg_postnet(ops::Parameters& parameters, const config::ModelSettings& s, int bands) {
  const int channels = half(s.postnet_dim);
  const Cbhg cbhg(parameters, "postnet", {bands, s.postnet_layers, channels, s.postnet_dim},
                  s.postnet_dropout);
  const ops::LinearLayer output(parameters, "postnet.output", 2 * channels, bands);
  output.weight.detach().mul_(0.1);  // A residual branch learns sooner from a quiet start.
  return {[=](const Tensor& frames, const ops::Ragged& speech, const ops::Pass& pass) {
            return output(cbhg(frames, speech, pass), pass.context);
          },
          kPostnetContextFrames, kPostnetBlockFrames};
}

}  // namespace

Layers tacotron_layers() { return {make_cbhg_encoder, describe_gru_decoder, make_cbhg_postnet}; }

}  // namespace tacodca::model
