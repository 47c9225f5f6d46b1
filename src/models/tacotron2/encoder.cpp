#include "models/tacotron2/encoder.h"

namespace tacodca::model {

Encoder::Encoder(ops::Parameters& parameters, const config::ModelSettings& settings, int symbols)
    : embedding_(parameters.uniform("encoder.embedding", {symbols, settings.encoder_dim}, 0.3)),
      layers_(layers_of(settings).encoder(parameters, settings)) {}

Tensor Encoder::operator()(const Tensor& tokens, const ops::Ragged& text, const ops::Pass& pass,
                           const Tensor& speakers) const {
  const auto with_speakers = [&](const Tensor& rows) { return speakers.defined() ? rows + speakers : rows; };
  return with_speakers(layers_(with_speakers(embedding_.index_select(0, tokens)), text, pass));
}

}  // namespace tacodca::model
