#pragma once

#include "models/tacotron2/tacotron2.h"

namespace tacodca::model {

/// What the losses are averaged over. Taken from a whole batch, it makes the losses of its micro-batches add
/// up.
struct LossScope {
  std::int64_t frames = 0;
  std::int64_t steps = 0;

  static LossScope of(data::Batch batch, int r);
};

/// FP32 scalars. Only real frames and steps count.
struct Losses {
  Tensor mel;        ///< Mean absolute error, before and after the postnet, with that of any pitch.
  Tensor stop;       ///< Cross-entropy of the stop token, whose one target is an utterance's last step.
  Tensor alignment;  ///< Guided attention, the second decoder, and what a forced alignment teaches; zero
                     ///< without them.

  Tensor total() const { return mel + stop + alignment; }
};

/// With a `cepstral_weight`, the mel loss is a weighted mean of the errors in the mels and in their cepstrum.
Losses compute_losses(const Prediction& prediction, const LossScope& scope, double guided_attention_weight,
                      double cepstral_weight = 0);

/// The summed cross-entropy of the batch's `phone_states`, as its `classifier` hears the log-mels
/// [speech.rows(), bands]. An absolute error settles for a blur of the sounds that may come; this loss asks
/// for a recognisable one.
Tensor phone_error(const Tensor& mels, const ops::Ragged& speech, data::Batch batch);

/// For each row, the weight that lies away from its own utterance's diagonal, from 0 to 1.
Tensor off_diagonal_weight(const Decoded& decoded, const ops::Ragged& text);

/// For each row of `fine`, the mean distance per token to the row of `coarse` that covers its middle frame.
Tensor alignment_disagreement(const Decoded& fine, const Decoded& coarse, const ops::Ragged& text);

/// 1 at each utterance's last step, 0 elsewhere: [rows].
Tensor stop_targets(const ops::StepLayout& layout);

}  // namespace tacodca::model
