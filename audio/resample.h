#pragma once

#include <memory>
#include <span>
#include <vector>

#include "audio/wave.h"

struct soxr;

namespace tacodca::audio {

/// resample() for sound that is still coming. Between equal rates it passes the samples on unchanged.
class Resampler {
 public:
  Resampler(int from_rate, int to_rate);

  /// Takes more samples, and returns those that have become final at the new rate.
  std::vector<float> add(std::span<const float> samples);
  /// Returns the remaining samples. Nothing may be added after it.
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
