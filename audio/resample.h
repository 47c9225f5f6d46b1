#pragma once

#include <memory>
#include <span>
#include <vector>

#include "audio/wave.h"

struct soxr;

namespace tacodca::audio {

/// The same sound at another rate (soxr's HQ filter, as in librosa), its length rounded up.
Wave resample(Wave wave, int sample_rate);

/// resample() for sound that is still coming. Between equal rates it passes the samples on unchanged.
class Resampler {
 public:
  Resampler(int from_rate, int to_rate);

  /// The samples that have become final.
  std::vector<float> add(std::span<const float> samples);
  /// The rest. Nothing may be added after it.
  std::vector<float> finish();

 private:
  std::size_t samples_owed() const;

  int from_rate_;
  int to_rate_;
  std::size_t taken_ = 0;
  std::size_t made_ = 0;
  std::unique_ptr<soxr, void (*)(soxr*)> filter_;
};

}  // namespace tacodca::audio
