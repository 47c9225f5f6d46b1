#pragma once

#include "models/architectures.h"

namespace tacodca::model {

/// The embedding, and the architecture's layers.
class Encoder {
 public:
  /// Tacotron2's convolutions start near the identity. Random ones blur each token with its neighbours, and
  /// attention then settles, and drifts, a token or two beside the one being spoken.
  static constexpr double kIdentityGain = 5;

  Encoder(ops::Parameters& parameters, const config::ModelSettings& settings, int symbols);

  /// tokens: [text.rows()], int64.  Returns [text.rows(), encoder_dim].
  /// `speakers`, if given, has that shape too. It is added to the input, so that a speaker may have sounds of
  /// their own for a token, and to the output, which takes their timbre straight to the decoder.
  Tensor operator()(const Tensor& tokens, const ops::Ragged& text, const ops::Pass& pass,
                    const Tensor& speakers = {}) const;

 private:
  Tensor embedding_;
  SequenceLayer layers_;
};

}  // namespace tacodca::model
