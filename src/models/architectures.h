#pragma once

// What model.architecture chooses. The embedding, the attention, the projections, the losses and free running
// are the same for all.

#include <functional>

#include "config/recipe.h"
#include "ops/batch_norm.h"

namespace tacodca::model {

/// Takes [ragged.rows(), in] to [ragged.rows(), out], along each utterance.
using SequenceLayer = std::function<Tensor(const Tensor&, const ops::Ragged&, const ops::Pass&)>;

struct DecoderLayers {
  kernels::CellKind cell;
  int prenet_output_dim;
  /// Recurrent layers that add to their input, after a linear one. With 0 there is one plain layer instead,
  /// and the projection reads the context beside it.
  int residual_layers;
};

struct Postnet {
  SequenceLayer correction;  ///< Empty for none.
  int context_frames = 0;    ///< What synthesis shows it on each side of a frame.
  /// If it would see further than that, synthesis runs it on blocks of this many frames, so that the result
  /// does not depend on how the frames arrive.
  int block_frames = 0;
};

struct Layers {
  /// From the embedding to the memory, both encoder_dim wide.
  SequenceLayer (*encoder)(ops::Parameters&, const config::ModelSettings&);
  DecoderLayers (*decoder)(const config::ModelSettings&);
  Postnet (*postnet)(ops::Parameters&, const config::ModelSettings&, int bands);
};

const Layers& layers_of(const config::ModelSettings& settings);

}  // namespace tacodca::model
