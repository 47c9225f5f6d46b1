#include "audio/stretch.h"

#include <cmath>

namespace tacodca::audio {
namespace {

Pitch between(Pitch from, Pitch to, float share) {
  if (from.hz <= 0 || to.hz <= 0) return from;
  return {from.hz * std::pow(to.hz / from.hz, share), std::lerp(from.voicing, to.voicing, share)};
}

}  // namespace

Spectrogram Stretcher::operator()(const Spectrogram& more) {
  Spectrogram result(0, more.bands);
  for (int index = 0; index < more.frames; ++index, ++taken_) {
    const Spectrogram frame = more.slice(index, index + 1);
    if (taken_ == 0) last_frame_ = frame;
    for (; static_cast<double>(made_) * rate_ <= static_cast<double>(taken_); ++made_, ++result.frames) {
      const auto back = static_cast<float>(static_cast<double>(taken_) - static_cast<double>(made_) * rate_);
      for (int band = 0; band < more.bands; ++band)
        result.values.push_back(std::lerp(frame.values[band], last_frame_.values[band], back));
      if (!more.pitch.empty()) result.pitch.push_back(between(frame.pitch[0], last_frame_.pitch_at(0), back));
    }
    last_frame_ = frame;
  }
  return result;
}

}  // namespace tacodca::audio
