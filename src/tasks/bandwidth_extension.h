#pragma once

#include <span>

#include "models/vocoders/source_filter.h"
#include "tasks/vocoder_clips.h"

namespace tacodca::tasks {

/// A voice with model.recording_condition speaks the whole band, though its recordings may end at 8 kHz. A
/// vocoder that had been fine-tuned on those alone would meet mels unlike any that it knows. So the bands
/// that a clip lacks are filled in: in its mels from the voice's own reading of its text, and in its sound
/// from what the `source` vocoder makes of that. Other clips, and those of other voices, are left as they
/// are.
void extend_bandwidth(std::span<VocoderClip> clips, const model::Voice& voice, const data::Dataset& dataset,
                      const model::SourceFilter& source);

}  // namespace tacodca::tasks
