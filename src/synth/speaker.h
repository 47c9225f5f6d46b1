#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string_view>
#include <vector>

#include "attention/metrics.h"
#include "audio/settings.h"
#include "audio/spectrogram.h"
#include "audio/wave.h"
#include "synth/options.h"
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
};

/// One sentence or clause.
struct SpokenPiece {
  text::SpeechPiece text;
  audio::Spectrogram mel;
  attention::Alignment alignment;
  bool stopped = false;  ///< Otherwise it was cut off at the length limit.
  int pause_frames = 0;  ///< Of silence after it; a multiple of r.
};

struct Spoken {
  std::vector<SpokenPiece> pieces;
  std::vector<text::UnknownSymbol> dropped;
  audio::MelSettings settings;
  int r = 1;

  bool stopped() const;
  std::int64_t tokens() const;
  /// All pieces, with their pauses.
  audio::Spectrogram mel() const;
  /// The same through Griffin-Lim.
  audio::Wave wave(int threads) const;
};

/// Text to speech with a trained voice.
class Speaker {
 public:
  /// `model` is a voice, a checkpoint or a run folder.
  explicit Speaker(const std::filesystem::path& model, const GenerateOptions& options = {});

  Spoken speak(std::string_view text, const SpeakOptions& options = {}) const;
  const text::Frontend& frontend() const;

 private:
  std::shared_ptr<const model::Voice> voice_;
  std::shared_ptr<const Generator> generator_;
};

/// Writes a model as a voice file, which has no optimiser and names no path.
void export_voice(const std::filesystem::path& model, const std::filesystem::path& out);

}  // namespace tacodca::synth
