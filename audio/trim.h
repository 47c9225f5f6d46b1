#pragma once

#include <cstddef>
#include <vector>

#include "audio/settings.h"
#include "audio/wave.h"

namespace tacodca::audio {

/// Samples [begin, end).
struct SampleRange {
  std::size_t begin = 0;
  std::size_t end = 0;

  std::size_t size() const { return end - begin; }
  bool operator==(const SampleRange&) const = default;
};

/// The stretches of speech, in order. Steady noise and isolated clicks are not speech.
/// `silence_db`: sound this far under the clip's speech level is silence, unless it continues a word.
std::vector<SampleRange> speech_segments(const Wave& wave, double silence_db);

/// What to keep of a clip: its speech and `trim_keep_ms` on each side.
/// The whole clip if trimming is off or no speech stands out.
SampleRange speech_bounds(const Wave& wave, const CleanupSettings& settings);

}  // namespace tacodca::audio
