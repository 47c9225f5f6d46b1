#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "attention/metrics.h"
#include "audio/settings.h"
#include "audio/spectrogram.h"
#include "audio/wave.h"
#include "synth/options.h"
#include "synth/vocoder.h"
#include "text/speech.h"

namespace tacodca::model {
struct Voice;
}

namespace tacodca::synth {

class Generator;

struct SpeakOptions {
  text::SpeechOptions text;
  std::uint64_t seed = 1;
  bool show_progress = false;  ///< On stderr.
  double rate = 1;             ///< Over 1 is faster. The pitch stays.
  std::string speaker;         ///< Of a voice that has several.
};

/// One sentence or clause.
struct SpokenPiece {
  text::SpeechPiece text;
  audio::Spectrogram mel;
  attention::Alignment alignment;
  bool stopped = false;  ///< Otherwise it was cut off at the length limit.
  int pause_frames = 0;  ///< Of silence after it; a multiple of r.
  attention::ReadingErrors errors;
};

struct Spoken {
  std::vector<SpokenPiece> pieces;
  std::vector<text::UnknownSymbol> dropped;
  audio::MelSettings settings;
  int r = 1;
  double rate = 1;                 ///< A piece's mel is this many times shorter than its alignment says.
  std::optional<Vocoder> vocoder;  ///< The voice's own.

  bool stopped() const;
  std::int64_t tokens() const;
  std::int64_t frames() const;
  /// All pieces, with their pauses.
  audio::Spectrogram mel() const;
  /// The same through the voice's own vocoder, or Griffin-Lim if it has none.
  audio::Wave wave(int threads) const { return wave(vocoder.value_or(Vocoder(settings)), threads); }
  audio::Wave wave(const Vocoder& through, int threads, bool show_progress = false) const;
};

/// Gives the next part of a text, as UTF-8 that does not end inside a word; nothing at its end.
using TextFeed = std::function<std::optional<std::string>()>;
using SoundSink = std::function<void(std::span<const float> samples)>;

/// Text to speech with a trained voice.
class Synthesizer {
 public:
  /// `model` is a voice, a checkpoint or a run folder.
  explicit Synthesizer(const std::filesystem::path& model, const GenerateOptions& options = {});

  Spoken speak(std::string_view text, const SpeakOptions& options = {}) const;
  /// Decodes the texts together. Each is, but for rounding, what speak() would make of it.
  std::vector<Spoken> speak_each(std::vector<text::Speech> texts, const SpeakOptions& options = {}) const;
  /// Begins when the first sentence has come, and gives `sink` the sound a few seconds at a time.
  Spoken stream(const TextFeed& feed, const Vocoder& vocoder, const SoundSink& sink,
                const SpeakOptions& options = {}) const;

  const text::Frontend& frontend() const;
  const audio::MelSettings& settings() const;
  /// The voice's own, or Griffin-Lim if it has none.
  const Vocoder& vocoder() const { return vocoder_; }
  /// Empty unless the voice was trained with model.multi_speaker.
  std::vector<std::string> speakers() const;
  /// Who speaks when no speaker is named; empty if the voice has chosen none.
  const std::string& default_speaker() const;

 private:
  friend class SpeechStream;

  Spoken begin(const SpeakOptions& options) const;

  std::shared_ptr<const model::Voice> voice_;
  std::shared_ptr<const Generator> generator_;
  Vocoder vocoder_;
};

/// The older name.
using Speaker = Synthesizer;

/// Writes a model and its vocoder as one voice file, which has no optimiser and names no path.
void export_voice(const std::filesystem::path& model, const std::filesystem::path& out);
/// The same with overrides, as for --set: a lexicon, say. One that the voice cannot follow is refused.
void export_voice_with(const std::filesystem::path& model, const std::filesystem::path& out,
                       const std::vector<std::string>& overrides);

}  // namespace tacodca::synth
