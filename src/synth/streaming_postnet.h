#pragma once

#include <span>

#include "synth/generate.h"

namespace tacodca::synth {

/// Puts an utterance through the postnet as it grows, in memory that does not grow with it.
class StreamingPostnet {
 public:
  /// `generator` must outlive it.
  explicit StreamingPostnet(const Generator& generator);

  /// frames: [any number, bands], as the decoder gives them.
  void add(std::span<const float> frames);
  /// How many frames the postnet has all that it needs for.
  int ready(bool ended) const;
  /// Those frames, in the preset's own units.
  audio::Spectrogram take(bool ended);

 private:
  const model::Tacotron2& model_;
  ops::Pass pass_;
  audio::Spectrogram held_;
  int done_ = 0;  // Held frames that were given out already. They are kept as context for the next.
};

}  // namespace tacodca::synth
