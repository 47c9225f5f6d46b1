#pragma once

#include "config/recipe.h"
#include "model/convolution.h"
#include "model/lstm_weights.h"

namespace tacodca::model {

/// Embedding, convolutions and a bidirectional LSTM.
class Encoder {
 public:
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
