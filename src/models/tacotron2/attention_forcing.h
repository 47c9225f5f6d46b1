#pragma once

// Attention forcing (Dou et al. 2019): in training the decoder reads the text by a reference alignment, so
// that it need not wait for attention, and attention is drawn to that reference by a loss of its own.

#include "data/batch.h"
#include "models/tacotron2/decoder.h"

namespace tacodca::model {

/// `contexts` [layout.rows(), memory_dim], with those of the examples that force attention replaced by the
/// mean of the memory over the step's r frames.
Tensor force_contexts(const Tensor& contexts, const Tensor& encoded, const ops::Ragged& text,
                      const ops::StepLayout& layout, int r, data::Batch batch);

/// For each row, how far attention lies from the tokens that its frames speak: the mean of log(1 + the
/// distance in tokens), weighted by the alignment.
Tensor distance_from_spoken(const Decoded& decoded, data::Batch batch);

}  // namespace tacodca::model
