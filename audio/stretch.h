#pragma once

#include <cstdint>

#include "tacodca/audio.h"

namespace tacodca::audio {

/// Changes the pace of a spectrogram, and not its pitch, by interpolating between frames.
/// The frames may come in chunks of any size: n in all make 1 + (n - 1) / rate, rounded down.
class Stretcher {
 public:
  /// A `rate` over 1 is faster.
  explicit Stretcher(double rate) : rate_(rate) {}

  Spectrogram operator()(const Spectrogram& more);

 private:
  double rate_;
  std::int64_t taken_ = 0;
  std::int64_t made_ = 0;
  Spectrogram last_frame_;
};

}  // namespace tacodca::audio
