#pragma once

// Brings a voice near to a corpus's speakers before the first step of fine-tuning.

#include <span>

#include "data/dataset.h"
#include "models/voice.h"

namespace tacodca::tasks {

/// The rows of the offered speakers of `source` who are nearest to `names` in pitch and in mean spectrum.
/// An empty name stands for the whole corpus.
std::vector<int> nearest_speakers(const model::Voice& source, const data::Dataset& dataset,
                                  std::span<const std::string> names);

/// The mean condition of some of the corpus's clips.
data::RecordingCondition usual_recording(const data::Dataset& dataset);

/// Moves the voice's mean spectrum and pitch to the corpus's, so that no weight need change for another
/// microphone or a deeper voice. The `rehearsed` speech moves with it.
void match_means(model::Voice& voice, const data::Dataset& dataset,
                 std::initializer_list<std::span<data::Example>> rehearsed);

}  // namespace tacodca::tasks
