#pragma once

#include <cmath>

#include "synth/synthesizer.h"

namespace tacodca::synth {

/// Of the silence after a piece of `spoken`, at its rate: a multiple of r.
inline int pause_frames(const Spoken& spoken, text::Pause pause) {
  const double seconds = pause == text::Pause::kClause ? 0.1 : pause == text::Pause::kSentence ? 0.3 : 0.7;
  return spoken.r * static_cast<int>(
                        std::lround(seconds / spoken.rate * spoken.settings.frames_per_second() / spoken.r));
}

}  // namespace tacodca::synth
