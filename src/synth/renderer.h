#pragma once

#include "audio/stretch.h"
#include "synth/streaming_postnet.h"
#include "text/documents/written.h"

namespace tacodca::synth {

/// One sentence's way from the decoder's frames to sound: the postnet, the rate, the markup's prosody and the
/// vocoder. It knows nothing of other sentences, so several can be rendered at once.
class Renderer {
 public:
  /// The first three must outlive it.
  Renderer(const Synthesizer& synthesizer, const SpeakOptions& options, const text::Sentence& sentence,
           bool eager);

  /// Takes the next frames as the decoder gave them, and with the last of them the decoder's `result`.
  /// Returns the mel and the samples that have become final, and at the end the sentence without its times.
  Chunk add(const audio::Spectrogram& frames, Generated* result);

  /// After the last frames, and if the options or the markup need them: the sentence's words.
  const std::vector<text::WrittenWord>& words() const { return words_; }
  /// The frame at which each token then begins, followed by the sentence's end.
  const std::vector<double>& token_starts() const { return token_starts_; }

 private:
  SpokenSentence describe(Generated& result);
  void apply_prosody(Chunk& chunk);

  const Synthesizer& synthesizer_;
  const SpeakOptions& options_;
  const text::Sentence& sentence_;
  bool has_prosody_;
  StreamingPostnet postnet_;
  audio::Stretcher stretch_;
  Vocoder::Stream vocode_;
  audio::Spectrogram held_;  // Prosody applies to words, whose frames are known only at the sentence's end.
  int frames_ = 0;
  std::vector<text::WrittenWord> words_;
  std::vector<double> token_starts_;
};

}  // namespace tacodca::synth
