#pragma once

#include "models/architectures.h"

namespace tacodca::model {

/// Two recurrent layers, each `width` wide, that read each utterance forward and backward.
SequenceLayer make_bidirectional(ops::Parameters& parameters, const std::string& name, int inputs, int width,
                                 kernels::CellKind cell);

}  // namespace tacodca::model
