#pragma once

#include "data/dataset.h"
#include "models/voice.h"

namespace tacodca::tasks {

/// The name of Rehearsal::speakers in a rehearsal's file, and in that of a failed step.
inline constexpr const char* kRehearsedSpeakers = "speakers";

/// A source voice's own synthetic speech of varied text. A fine-tuned voice that goes on saying it, as the
/// source's speakers, does not forget how to read what its small corpus lacks.
struct Rehearsal {
  /// Tokens are the new voice's, and speakers are numbered on from its own.
  std::vector<data::Example> examples;
  std::vector<data::Example> held_out;  ///< Only validation reads these.
  Tensor speakers;                      ///< The source's speaker embedding: [speakers, encoder_dim].
};

/// Has `source` speak for `voice`, which has just taken its weights. Throws io::InputError unless both read
/// English.
Rehearsal make_rehearsal(const model::Voice& source, const model::Voice& voice, const data::Dataset& dataset);

/// A run keeps its rehearsal, so that it resumes without its source.
void write_rehearsal(const Rehearsal& rehearsal, const std::filesystem::path& file);
Rehearsal read_rehearsal(const std::filesystem::path& file);

}  // namespace tacodca::tasks
