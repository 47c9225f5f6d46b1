#include "synth/synthesizer.h"

#include "audio/stretch.h"
#include "io/console.h"
#include "io/error.h"
#include "io/outputs.h"
#include "io/parallel.h"
#include "io/progress.h"
#include "models/shared_voice.h"
#include "models/vocoders/source_filter.h"
#include "synth/generate.h"
#include "synth/griffin_lim_notice.h"
#include "synth/live_text.h"
#include "synth/pieces.h"

namespace tacodca::synth {
namespace {

constexpr std::size_t kSentencesPerBatch = 32;

void add_piece(Spoken& spoken, text::SpeechPiece text, Generated generated) {
  spoken.pieces.push_back(piece_of(spoken, std::move(text), std::move(generated)));
}

}  // namespace

bool Spoken::stopped() const { return std::ranges::all_of(pieces, &SpokenPiece::stopped); }

std::int64_t Spoken::tokens() const {
  std::int64_t count = 0;
  for (const SpokenPiece& piece : pieces) count += piece.alignment.tokens();
  return count;
}

std::int64_t Spoken::frames() const {
  std::int64_t count = 0;
  for (const SpokenPiece& piece : pieces) count += piece.mel.frames + piece.pause_frames;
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

audio::Wave Spoken::wave(const Vocoder& through, int threads, bool show_progress) const {
  std::vector<std::ptrdiff_t> starts{0};
  for (const SpokenPiece& piece : pieces)
    starts.push_back(starts.back() +
                     std::ptrdiff_t{piece.mel.frames + piece.pause_frames} * settings.hop_size);
  audio::Wave joined{settings.sample_rate, std::vector<float>(starts.back())};
  std::optional<io::ProgressBar> bar;
  if (show_progress) bar.emplace("vocoding", std::ssize(pieces));
  io::parallel_for(pieces.size(), through.is_neural() ? 1 : threads, [&](std::size_t index) {
    const std::vector<float> samples = through(pieces[index].mel).samples;
    std::copy_n(samples.begin(), std::min(std::ssize(samples), starts[index + 1] - starts[index]),
                joined.samples.begin() + starts[index]);
    if (bar) bar->advance();
  });
  return joined;
}

Synthesizer::Synthesizer(const std::filesystem::path& model, const GenerateOptions& options)
    : voice_(
          std::make_shared<const model::Voice>(model::load_voice(model, ops::open_device(options.device)))),
      generator_(std::make_shared<const Generator>(*voice_, options)),
      vocoder_(Vocoder::of_voice(settings(), model, options.device)) {}

const text::Frontend& Synthesizer::frontend() const { return voice_->frontend; }

const audio::MelSettings& Synthesizer::settings() const { return voice_->recipe.audio.mel; }

std::vector<std::string> Synthesizer::speakers() const { return voice_->speaker_names(); }

const std::string& Synthesizer::default_speaker() const { return voice_->recipe.model.default_speaker; }

Spoken Synthesizer::begin(const SpeakOptions& options) const {
  voice_->find_speaker(options.speaker);
  if (std::isnan(options.rate) || options.rate < 0.25 || options.rate > 4)
    throw io::InputError("--rate must be from 0.25 to 4");
  return {.settings = settings(), .r = voice_->r, .rate = options.rate, .vocoder = vocoder_};
}

Spoken Synthesizer::speak(std::string_view text, const SpeakOptions& options) const {
  return std::move(speak_each({text::prepare_speech(voice_->frontend, text, options.text)}, options).front());
}

std::vector<Spoken> Synthesizer::speak_each(std::vector<text::Speech> texts,
                                            const SpeakOptions& options) const {
  std::vector<Spoken> all(texts.size(), begin(options));
  std::vector<data::Example> examples;
  std::vector<std::size_t> owners;
  for (std::size_t index = 0; index < texts.size(); ++index) {
    all[index].dropped = std::move(texts[index].dropped);
    for (const text::SpeechPiece& piece : texts[index].pieces)
      examples.push_back(example_of(piece, options, *voice_));
    owners.resize(examples.size(), index);
  }

  std::optional<io::ProgressBar> bar;
  if (options.show_progress) bar.emplace("speaking", std::ssize(examples));
  for (std::size_t done = 0; done < examples.size();) {
    const data::Batch batch =
        data::Batch(examples).subspan(done, std::min(kSentencesPerBatch, examples.size() - done));
    for (Generated& generated : (*generator_)(batch)) {
      const std::size_t owner = owners[done++];
      add_piece(all[owner], std::move(texts[owner].pieces[all[owner].pieces.size()]), std::move(generated));
    }
    if (bar) bar->advance(std::ssize(batch));
  }
  for (Spoken& spoken : all) {
    if (!spoken.pieces.empty()) spoken.pieces.back().pause_frames = 0;
  }
  return all;
}

Spoken Synthesizer::stream(const TextFeed& feed, const Vocoder& vocoder, const SoundSink& sink,
                           const SpeakOptions& options) const {
  Spoken spoken = begin(options);
  const auto say = [&](text::Speech speech) {
    for (text::SpeechPiece& piece : speech.pieces) {
      // A pause is played before the next piece, since the last has none.
      if (!spoken.pieces.empty())
        sink(std::vector<float>(static_cast<std::size_t>(spoken.pieces.back().pause_frames) *
                                settings().hop_size));
      audio::Stretcher stretch(options.rate);
      const Vocoder::Stream chunks = vocoder.stream();
      const auto play = [&](std::size_t, const audio::Spectrogram& more) { sink(chunks.add(stretch(more))); };
      Generated generated =
          std::move((*generator_)(std::array{example_of(piece, options, *voice_)}, play).front());
      sink(chunks.finish());
      add_piece(spoken, std::move(piece), std::move(generated));
    }
  };

  if (options.text.split) {
    LiveText text(frontend(), options.text);
    while (const auto more = feed()) say(text.add_words(*more));
    say(text.finish());
    text.check();
    spoken.dropped = text.dropped();
  } else {
    std::string whole;
    for (auto more = feed(); more && whole.size() <= text::kMaxSpeechBytes; more = feed()) whole += *more;
    text::Speech speech = text::prepare_speech(frontend(), whole, options.text);
    spoken.dropped = speech.dropped;
    say(std::move(speech));
  }
  spoken.pieces.back().pause_frames = 0;
  return spoken;
}

void export_voice(const std::filesystem::path& model, const std::filesystem::path& out) {
  export_voice_with(model, out, {});
}

void export_voice_with(const std::filesystem::path& model, const std::filesystem::path& out,
                       const std::vector<std::string>& overrides) {
  io::Outputs checked;
  checked.reads(model);
  checked.writes(out, ".safetensors");
  ops::StateDict file = model::to_shared_file(model::load_voice(model, at::kCPU, overrides));
  if (const auto vocoder = model::SourceFilter::load(model)) {
    vocoder->save(file);
  } else {
    io::log("notice: {}\n", kGriffinLimNotice);
  }
  file.write(out);
}

}  // namespace tacodca::synth
