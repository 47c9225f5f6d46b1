#pragma once

#include "models/architectures.h"

namespace tacodca::model {

/// Tacotron (Wang et al. 2017): a prenet and a CBHG, an attention GRU and two residual GRUs, and a second
/// CBHG, which here corrects the mels, in place of giving a linear spectrogram.
Layers tacotron_layers();

}  // namespace tacodca::model
