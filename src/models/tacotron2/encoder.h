#pragma once

#include "config/recipe.h"
#include "models/tacotron2/lstm_weights.h"
#include "ops/convolution.h"

namespace tacodca::model {

/// Embedding, convolutions and a bidirectional LSTM.
class Encoder {
 public:
  /// The convolutions start near the identity. Random ones blur each token with its neighbours, and attention
  /// then settles, and drifts, a token or two beside the one being spoken.
  static constexpr double kIdentityGain = 5;

  Encoder(ops::Parameters& parameters, const config::ModelSettings& settings, int symbols);

  /// tokens: [text.rows()], int64.  Returns [text.rows(), encoder_dim].
  /// `speakers`, if given, has that shape too. It is added to the input, so that a speaker may have sounds of
  /// their own for a token, and to the output, which takes their timbre straight to the decoder.
  Tensor operator()(const Tensor& tokens, const ops::Ragged& text, const ops::Pass& pass,
                    const Tensor& speakers = {}) const;

 private:
  Tensor embedding_;
  std::vector<ops::ConvolutionBlock> blocks_;
  LstmWeights forward_;
  LstmWeights backward_;
};

}  // namespace tacodca::model
