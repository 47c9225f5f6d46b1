#pragma once

#include "data/dataset.h"
#include "models/voice.h"

namespace tacodca::tasks {

/// What the postnet's stage knows of one speaker. The matrices are [frames, frame width].
struct SpeakerFrames {
  Tensor recorded;  ///< Log-mels, and any octave and voicing.
  /// [frame width]: the log-mel under which the recordings show the room and not the speaker, and then the
  /// median octave. No sound reaches it in a band that the recordings lack.
  Tensor floor;
  Tensor decoded;  ///< Free-running and normalised, before the postnet.
  Tensor anchor;   ///< The same after the postnet.
};

/// Has each offered speaker of the corpus read sentences that no clip holds.
std::vector<SpeakerFrames> frames_by_speaker(const model::Voice& voice, const data::Dataset& dataset);

}  // namespace tacodca::tasks
