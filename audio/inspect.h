#pragma once

#include "audio/wave.h"

namespace tacodca::audio {

/// Measurements that show what is wrong with a recording.
struct Inspection {
  double peak = 0;
  bool silent = true;        ///< No 10 ms of it reach -60 dBFS, a constant offset aside.
  double clipped_share = 0;  ///< Share of samples in flat runs at the clip's extremes, at whatever level.
  /// Where the spectrum drops off a cliff, as upsampling leaves it; half the sample rate if it does not.
  /// Speech has steep slopes of its own, so judge a corpus by the median of its clips.
  double bandwidth_hz = 0;
  double longest_pause_seconds = 0;  ///< Silence at the clip's ends does not count.
  double start_db = 0;               ///< The level of the first 20 ms, against the clip's loud frames.
  double end_db = 0;                 ///< The same for the last 20 ms.
};

/// Give it the clip before resampling, which rounds off clipped peaks.
Inspection inspect(const Wave& wave);

}  // namespace tacodca::audio
