#pragma once

#include <string>

#include "models/voice.h"

namespace tacodca::train {

/// Gives an untrained voice the weights of `source`, and says what was kept, new and dropped.
/// Embedding rows follow their symbols, and the projection keeps the frames that both have room for.
/// Throws io::InputError, naming the key, if the mels or the layer sizes differ.
std::string warm_start(const model::Voice& voice, const model::Voice& source);

}  // namespace tacodca::train
