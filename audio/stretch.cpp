#include "audio/stretch.h"

#include <cmath>

namespace tacodca::audio {

Spectrogram Stretcher::operator()(const Spectrogram& more) {
  Spectrogram result(0, more.bands);
  for (int index = 0; index < more.frames; ++index, ++taken_) {
    const float* frame = more.frame(index);
    if (taken_ == 0) last_frame_.assign(frame, frame + more.bands);
    for (; static_cast<double>(made_) * rate_ <= static_cast<double>(taken_); ++made_, ++result.frames) {
      const auto back = static_cast<float>(static_cast<double>(taken_) - static_cast<double>(made_) * rate_);
      for (int band = 0; band < more.bands; ++band)
        result.values.push_back(std::lerp(frame[band], last_frame_[band], back));
    }
    last_frame_.assign(frame, frame + more.bands);
  }
  return result;
}

}  // namespace tacodca::audio
