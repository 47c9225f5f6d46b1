#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "synth/prosody.h"
#include "synth/subtitles.h"
#include "synth/synthesizer.h"
#include "synth/timestamps.h"
#include "text/documents/document.h"

namespace tacodca::synth {

/// A sentence of a document and the silence before it. Times are in seconds of the whole document.
struct Passage {
  SpokenPiece piece;  ///< With no pause after it. It has no frames if it only holds a closing break.
  int silence_frames = 0;
  std::vector<ProsodyChange> prosody;
  std::vector<TimedWord> words;
  std::vector<Cue> cues;
  std::vector<TimedMark> marks;
};

using PassageSink = std::function<void(std::span<const Passage>)>;

struct NarrationOptions {
  SpeakOptions speak;
  double semitones = 0;  ///< In place of the vocoder's own.
  bool timed = true;     ///< Otherwise passages may lack words, cues and marks, which take time to find.
  int threads = 1;       ///< For Griffin-Lim.
};

/// Speaks one document from its start, a few sentences at a time, and keeps none of them. Plain text sounds
/// as Synthesizer::speak() has it.
class Narrator {
 public:
  Narrator(Synthesizer synthesizer, const Vocoder& vocoder, NarrationOptions options = {});

  /// text::prepare_document() for this voice and vocoder.
  text::Document read(std::string_view raw, text::Markup markup = text::Markup::kText,
                      const std::string& name = "text") const;

  /// Decodes the next sentences together.
  std::vector<Passage> speak(std::span<const text::Sentence> sentences);
  /// All of a document, in batches.
  void narrate(const text::Document& document, const PassageSink& sink, std::size_t batch_sentences = 32);
  /// Takes what the synthesizer has already spoken as the next sentences.
  std::vector<Passage> take(Spoken spoken);

  /// The sound of passages, with their silences.
  void play(std::span<const Passage> passages, const SoundSink& sink) const;
  audio::Spectrogram mel_of(std::span<const Passage> passages) const;

  /// The settings, r and rate of every passage, with no pieces.
  const Spoken& form() const { return form_; }
  const Vocoder& vocoder() const { return vocoder_; }

 private:
  Spoken form_for(const std::string& speaker) const;
  Passage place(SpokenPiece piece, text::Sentence sentence);
  void follow_words(Passage& passage, const text::Sentence& sentence) const;

  Synthesizer synthesizer_;
  Vocoder vocoder_;
  NarrationOptions options_;
  Spoken form_;
  std::int64_t frames_ = 0;  // So far.
  int owed_pause_frames_ = 0;
};

}  // namespace tacodca::synth
