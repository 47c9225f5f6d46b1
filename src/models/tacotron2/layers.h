#pragma once

#include "models/architectures.h"

namespace tacodca::model {

/// Tacotron2 (Shen et al. 2018): convolutions and a bidirectional LSTM, two LSTMs, and a postnet of
/// convolutions.
Layers tacotron2_layers();

}  // namespace tacodca::model
