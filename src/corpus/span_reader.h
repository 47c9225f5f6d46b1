#pragma once

#include <cstdint>
#include <filesystem>
#include <span>

#include "audio/sound_reader.h"
#include "audio/wave.h"

namespace tacodca::corpus {

/// Cuts stretches out of a recording, in order. It is decoded once, a block at a time.
class SpanReader {
 public:
  explicit SpanReader(const std::filesystem::path& file) : reader_(file) {}

  /// Gives only what lies after the last stretch and before the recording's end. Throws audio::AudioError.
  audio::Wave read(double start_seconds, double end_seconds);

 private:
  audio::SoundReader reader_;
  std::span<const float> block_;
  std::int64_t position_ = 0;  ///< The place of the block's first sample.
};

}  // namespace tacodca::corpus
