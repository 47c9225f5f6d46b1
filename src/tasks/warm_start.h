#pragma once

#include <string>

#include "data/dataset.h"
#include "models/voice.h"

namespace tacodca::tasks {

/// Adds the symbols of `source` that the corpus lacks, so that the new voice can still say them.
void inherit_symbols(data::Dataset& dataset, const config::Recipe& recipe, const model::Voice& source);

/// Gives an untrained voice the weights of `source`, and says what was kept, new and dropped.
/// Embedding rows follow their symbols and speakers, a new speaker starts as the nearest one, and the
/// projection keeps the frames that both have room for. Throws io::InputError, naming every key, if the mels
/// or the layer sizes differ.
std::string warm_start(const model::Voice& voice, const model::Voice& source, const data::Dataset& dataset);

}  // namespace tacodca::tasks
