#pragma once

#include "audio/stretch.h"
#include "synth/streaming_postnet.h"
#include "synth/vocoder.h"

namespace tacodca::synth {

/// One sentence's way from the decoder to sound, with no more delay than the receptive fields need.
class Renderer {
 public:
  Renderer(const Generator& generator, const Vocoder& vocoder, double rate)
      : postnet_(generator), stretch_(rate), vocoder_(vocoder.eager_stream()) {}

  /// frames: [one or more, bands], as the decoder gives them. Returns the samples that have become final.
  std::vector<float> add(std::span<const float> frames, bool ended) {
    postnet_.add(frames);
    const audio::Spectrogram more = postnet_.take(ended);
    mel_.append(more);
    std::vector<float> samples = vocoder_.add(stretch_(more));
    if (ended) std::ranges::copy(vocoder_.finish(), std::back_inserter(samples));
    return samples;
  }

  /// So far, at the voice's own pace.
  const audio::Spectrogram& mel() const { return mel_; }

 private:
  StreamingPostnet postnet_;
  audio::Stretcher stretch_;
  Vocoder::Stream vocoder_;
  audio::Spectrogram mel_;
};

}  // namespace tacodca::synth
