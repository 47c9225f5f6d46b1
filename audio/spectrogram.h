#pragma once

#include <cstddef>
#include <vector>

namespace tacodca::audio {

/// A spectrogram, one frame after another: [frames, bands].
struct Spectrogram {
  int frames = 0;
  int bands = 0;
  std::vector<float> values;

  Spectrogram() = default;
  Spectrogram(int frame_count, int band_count)
      : frames(frame_count), bands(band_count), values(static_cast<std::size_t>(frame_count) * band_count) {}

  void append(const Spectrogram& more) {
    bands = more.bands;
    frames += more.frames;
    values.insert(values.end(), more.values.begin(), more.values.end());
  }
  /// The frames from `first` up to `end`.
  Spectrogram slice(int first, int end) const {
    Spectrogram part(end - first, bands);
    part.values.assign(frame(first), frame(end));
    return part;
  }

  float* frame(int index) { return values.data() + static_cast<std::size_t>(index) * bands; }
  const float* frame(int index) const { return values.data() + static_cast<std::size_t>(index) * bands; }
};

}  // namespace tacodca::audio
