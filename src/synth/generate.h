#pragma once

#include <vector>

#include "attention/metrics.h"
#include "model/voice.h"

namespace tacodca::synth {

struct Generated {
  audio::Spectrogram mel;  ///< In the preset's own units.
  attention::Alignment alignment;
  bool stopped = false;  ///< Otherwise it was cut off at the length limit.
};

/// The most decoder steps for a text. By default that is three times the speaker's pace and a second more,
/// but always under 40 frames a token; a `frames_per_token` above zero replaces that.
std::int64_t step_limit(const model::Voice& voice, std::int64_t tokens, double frames_per_token = 0);

/// Free-running mels for the examples' tokens. Each is, but for rounding, what it would be alone.
std::vector<Generated> generate(const model::Voice& voice, data::Batch batch, double limit_frames_per_token = 0);

}  // namespace tacodca::synth
