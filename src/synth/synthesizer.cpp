#include "io/console.h"
#include "io/outputs.h"
#include "models/shared_voice.h"
#include "models/vocoders/source_filter.h"
#include "synth/generate.h"
#include "synth/vocoder.h"

namespace tacodca::synth {

struct Synthesizer::Loaded {
  Loaded(const std::filesystem::path& model, const GenerateOptions& options)
      : voice(model::load_voice(model, ops::open_device(options.device))),
        generator(voice, options),
        vocoder(options.vocoder.empty()
                    ? load_own_vocoder(voice.recipe.audio.mel, model, options.device)
                    : load_vocoder(voice.recipe.audio.mel, options.vocoder, options.device)),
        lacks_vocoder(!vocoder) {
    if (lacks_vocoder) vocoder = load_vocoder(voice.recipe.audio.mel, kGriffinLim);
    if (generator.uses_integers()) vocoder = in_integers(vocoder);
    if (!options.lexicon.empty()) voice.frontend.add_lexicon(options.lexicon);
  }

  model::Voice voice;
  Generator generator;
  std::shared_ptr<const Vocoder> vocoder;
  bool lacks_vocoder;
};

Synthesizer::Synthesizer(const std::filesystem::path& model, const GenerateOptions& options)
    : loaded_(std::make_shared<const Loaded>(model, options)) {}

const audio::MelSettings& Synthesizer::settings() const { return loaded_->voice.recipe.audio.mel; }
int Synthesizer::r() const { return loaded_->voice.r; }
std::vector<std::string> Synthesizer::speakers() const { return loaded_->voice.offered_names(); }
const std::string& Synthesizer::default_speaker() const {
  return loaded_->voice.recipe.model.default_speaker;
}
const Vocoder& Synthesizer::vocoder() const { return *loaded_->vocoder; }
bool Synthesizer::lacks_vocoder() const { return loaded_->lacks_vocoder; }
const text::Frontend& Synthesizer::frontend() const { return loaded_->voice.frontend; }
const Generator& Synthesizer::generator() const { return loaded_->generator; }

Spoken Synthesizer::speak(std::string_view text, const SpeakOptions& options) const {
  Narrator narrator(*this, options);
  narrator.read(text);
  Spoken spoken{.sound = {settings().sample_rate}};
  while (std::optional<Chunk> chunk = narrator.next()) {
    spoken.sound.samples.insert(spoken.sound.samples.end(), chunk->samples.begin(), chunk->samples.end());
    spoken.spectrogram.append(chunk->mel);
    std::ranges::move(chunk->words, std::back_inserter(spoken.words));
    if (chunk->sentence) spoken.sentences.push_back(std::move(*chunk->sentence));
  }
  spoken.warnings = narrator.take_warnings();
  return spoken;
}

bool Spoken::stopped() const { return std::ranges::all_of(sentences, &SpokenSentence::stopped); }

void export_voice(const std::filesystem::path& model, const std::filesystem::path& out,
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
