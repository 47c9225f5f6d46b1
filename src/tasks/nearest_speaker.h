#pragma once

#include <span>

#include "data/dataset.h"
#include "models/voice.h"

namespace tacodca::tasks {

/// For each of `names`, the row of the speaker of `source` who is most like them in pitch and in mean
/// spectrum. An empty name stands for the whole corpus.
std::vector<int> nearest_speakers(const model::Voice& source, const data::Dataset& dataset,
                                  std::span<const std::string> names);

}  // namespace tacodca::tasks
