#include "synth/speaker.h"

#include "audio/griffin_lim.h"
#include "io/error.h"
#include "io/parallel.h"
#include "io/progress.h"
#include "io/run_layout.h"
#include "synth/generate.h"

namespace tacodca::synth {
namespace {

constexpr std::size_t kPiecesPerBatch = 32;

double pause_seconds(text::Pause pause) {
  if (pause == text::Pause::kClause) return 0.1;
  return pause == text::Pause::kSentence ? 0.3 : 0.7;
}

}  // namespace

bool Spoken::stopped() const { return std::ranges::all_of(pieces, &SpokenPiece::stopped); }

std::int64_t Spoken::tokens() const {
  std::int64_t count = 0;
  for (const SpokenPiece& piece : pieces) count += piece.alignment.tokens();
  return count;
}

audio::Spectrogram Spoken::mel() const {
  const auto silence =
      static_cast<float>(settings.log10 ? std::log10(settings.log_floor) : std::log(settings.log_floor));
  audio::Spectrogram joined(0, settings.bands);
  for (const SpokenPiece& piece : pieces) {
    joined.values.insert(joined.values.end(), piece.mel.values.begin(), piece.mel.values.end());
    joined.values.insert(joined.values.end(), static_cast<std::size_t>(piece.pause_frames) * settings.bands,
                         silence);
    joined.frames += piece.mel.frames + piece.pause_frames;
  }
  return joined;
}

audio::Wave Spoken::wave(int threads) const {
  std::vector<audio::Wave> waves(pieces.size());
  io::parallel_for(pieces.size(), threads, [&](std::size_t index) {
    waves[index] = audio::griffin_lim(pieces[index].mel, settings);
  });
  audio::Wave joined{settings.sample_rate, {}};
  for (std::size_t index = 0; index < pieces.size(); ++index) {
    joined.samples.insert(joined.samples.end(), waves[index].samples.begin(), waves[index].samples.end());
    joined.samples.resize(joined.samples.size() +
                          static_cast<std::size_t>(pieces[index].pause_frames) * settings.hop_size);
  }
  return joined;
}

Speaker::Speaker(const std::filesystem::path& model, const GenerateOptions& options)
    : voice_(std::make_shared<const model::Voice>(model::load_voice(model))),
      generator_(std::make_shared<const Generator>(*voice_, options)) {}

const text::Frontend& Speaker::frontend() const { return voice_->frontend; }

Spoken Speaker::speak(std::string_view text, const SpeakOptions& options) const {
  text::Speech speech = text::prepare_speech(voice_->frontend, text, options.text);
  std::vector<data::Example> examples;
  examples.reserve(speech.pieces.size());
  for (const text::SpeechPiece& piece : speech.pieces) {
    examples.push_back({.tokens = piece.ids, .noise_key = io::derive_key(options.seed, 0)});
  }

  Spoken spoken{{}, std::move(speech.dropped), voice_->recipe.audio.mel, voice_->r};
  std::optional<io::ProgressBar> bar;
  if (options.show_progress) bar.emplace("speaking", std::ssize(examples));
  const double steps_per_second = spoken.settings.frames_per_second() / spoken.r;
  for (std::size_t first = 0; first < examples.size(); first += kPiecesPerBatch) {
    const data::Batch batch =
        data::Batch(examples).subspan(first, std::min(kPiecesPerBatch, examples.size() - first));
    for (Generated& generated : (*generator_)(batch)) {
      text::SpeechPiece& piece = speech.pieces[spoken.pieces.size()];
      const int pause_frames =
          spoken.r * static_cast<int>(std::lround(pause_seconds(piece.pause) * steps_per_second));
      spoken.pieces.push_back({std::move(piece), std::move(generated.mel), std::move(generated.alignment),
                               generated.stopped, pause_frames});
    }
    if (bar) bar->advance(std::ssize(batch));
  }
  spoken.pieces.back().pause_frames = 0;
  return spoken;
}

void export_voice(const std::filesystem::path& model, const std::filesystem::path& out) {
  if (std::error_code absent; std::filesystem::equivalent(io::model_file(model), out, absent)) {
    throw io::InputError(out, "this is the model itself; choose another name");
  }
  model::Voice voice = model::load_voice(model);
  voice.recipe.data = {};
  voice.recipe.text.lexicon.clear();  // The voice holds its entries.
  model::to_file(voice).write(out);
}

}  // namespace tacodca::synth
