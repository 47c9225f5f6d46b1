#pragma once

// What model.architecture chooses. The embedding, the attention, the projections, the losses and
// autoregressive decoding are the same for all.

#include <functional>

#include "config/recipe.h"
#include "ops/batch_norm.h"

namespace tacodca::model {

/// Takes [ragged.rows(), in] to [ragged.rows(), out], along each utterance.
using SequenceLayer = std::function<Tensor(const Tensor&, const ops::Ragged&, const ops::Pass&)>;

struct DecoderLayers {
  kernels::CellKind cell;
  int prenet_output_dim;
  /// The number of residual RNNs, which follow a linear layer. With 0 there is one plain layer instead,
  /// and the projection reads the context beside it.
  int residual_layers;
};

struct Postnet {
  SequenceLayer correction;  ///< Empty for none.
  int context_frames = 0;    ///< The frames that synthesis gives the postnet on each side of a frame.
  /// If the postnet sees further than context_frames, synthesis runs it on blocks of this many frames, so
  /// that the result does not depend on how the frames arrive.
  int block_frames = 0;
};

struct Layers {
  /// Makes the layers from the embedding to the memory, both encoder_dim wide.
  SequenceLayer (*encoder)(ops::Parameters&, const config::ModelSettings&);
  DecoderLayers (*decoder)(const config::ModelSettings&);
  Postnet (*postnet)(ops::Parameters&, const config::ModelSettings&, int bands);
};

const Layers& layers_of(const config::ModelSettings& settings);

}  // namespace tacodca::model
