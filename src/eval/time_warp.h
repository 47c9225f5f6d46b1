#pragma once

#include <vector>

#include "tacodca/audio.h"

namespace tacodca::eval {

/// A recording set against a synthetic reading of its transcript.
struct TimeWarp {
  /// -1 if the two have the same sounds in the same order. About 0 if the reading fits no better than it does
  /// backwards, which has the same voice, sounds and length, and so leaves only their order to be judged.
  double suspicion = 0;
  /// The reading's frame for each frame of the recording, never falling; kQuiet where the recording is
  /// silent.
  std::vector<int> reading_frames;

  static constexpr int kQuiet = -1;
};

/// Dynamic time warping that discounts the speaker, the channel, the level and the pauses. Both log-mels need
/// at least one frame.
TimeWarp time_warp(const audio::Spectrogram& recording, const audio::Spectrogram& reading,
                   const audio::MelSettings& settings);

}  // namespace tacodca::eval
