#pragma once

#include "audio/wave.h"

namespace tacodca::audio {

/// Gated loudness by ITU-R BS.1770; minus infinity for silence.
/// A clip shorter than the standard's 400 ms block is measured as one block.
double loudness_lufs(const Wave& wave);

/// Scales the clip to the target, or as near as it can come without clipping. Silence is left alone.
Wave normalize_loudness(Wave wave, double target_lufs);

}  // namespace tacodca::audio
