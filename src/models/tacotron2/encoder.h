#pragma once

#include "config/recipe.h"
#include "ops/convolution.h"
#include "models/tacotron2/lstm_weights.h"

namespace tacodca::model {

/// Embedding, convolutions and a bidirectional LSTM.
class Encoder {
 public:
  /// The convolutions start near the identity. Random ones blur each token with its neighbours, and attention
  /// then settles, and drifts, a token or two beside the one being spoken.
  static constexpr double kIdentityGain = 5;

  Encoder(Parameters& parameters, const config::ModelSettings& settings, int symbols);

  /// tokens: [text.rows()], int64.  Returns [text.rows(), encoder_dim].
  Tensor operator()(const Tensor& tokens, const Ragged& text, const Pass& pass) const;

 private:
  Tensor embedding_;
  std::vector<ConvolutionBlock> blocks_;
  LstmWeights forward_;
  LstmWeights backward_;
};

}  // namespace tacodca::model
