#pragma once

#include <string_view>
#include <vector>

#include "tacodca/audio.h"

namespace tacodca::audio {

/// What is done to a recording before its mel is taken for training.
struct CleanupSettings {
  bool trim = true;
  double trim_db = 40;       ///< Sound this far under the clip's speech level counts as silence.
  double trim_keep_ms = 50;  ///< The silence that is kept at each end.
  double loudness_lufs = 0;  ///< Target loudness; 0 leaves the level alone.
  double high_pass_hz = 0;   ///< 0 leaves rumble in.
  bool denoise = false;      ///< Takes out hum and steady noise.
  bool trim_to_words = false;
  double piece_seconds = 0;  ///< With trim_to_words, a longer clip is cut at a pause; 0 means no limit.

  bool operator==(const CleanupSettings&) const = default;
};

std::vector<std::string_view> mel_preset_names();

}  // namespace tacodca::audio
