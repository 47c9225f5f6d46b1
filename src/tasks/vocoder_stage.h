#pragma once

#include "data/dataset.h"
#include "tasks/train.h"

namespace tacodca::tasks {

/// Copies the vocoder of `options.from`, if it has one, into the run. The run speaks through it until it has
/// its own, whose stage starts from it.
void keep_source_vocoder(const TrainOptions& options);

/// Trains a vocoder for the voice that the run folder holds, or goes on with one, in that folder's own
/// subfolder. `options.should_stop` is asked with the stage's steps counted on from `steps_before`.
VocoderResult train_vocoder(const config::Recipe& recipe, const data::Dataset& dataset,
                            const TrainOptions& options, std::int64_t steps_before,
                            const distributed::Group& group);

}  // namespace tacodca::tasks
