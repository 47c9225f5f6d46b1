#pragma once

// What may have changed since a run was last trained.

#include "data/dataset.h"
#include "models/voice.h"

namespace tacodca::tasks {

/// Describes how `recipe` differs from the one a voice was trained with, a line for each key, and one if its
/// lexicon has been edited or has gone.
/// Throws io::InputError for a change that the trained weights cannot follow.
std::string check_recipe_change(const model::Voice& trained, const config::Recipe& recipe);

/// Covers each clip's name, speaker, transcript and sound. A checkpoint's progress holds it as "corpus".
std::string corpus_checksum(const data::Dataset& dataset);

/// Gives the voice the pace of its corpus as that is now. Returns a warning if the corpus has changed.
std::string follow_corpus(model::Voice& voice, const ops::StateDict& checkpoint,
                          const data::Dataset& dataset);

}  // namespace tacodca::tasks
