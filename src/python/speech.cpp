#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <memory>
#include <optional>
#include <tuple>

#include "audio/limiter.h"
#include "io/console.h"
#include "io/outputs.h"
#include "io/text_file.h"
#include "ops/runtime.h"
#include "python/arrays.h"
#include "synth/arrays.h"
#include "synth/sound_file.h"
#include "synth/subtitles.h"
#include "synth/vocoder.h"
#include "text/documents/document.h"

namespace tacodca::python {
namespace {

template <int kDimensions>
using GivenFloats = nb::ndarray<const float, nb::ndim<kDimensions>, nb::c_contig, nb::device::cpu>;
using CueRow = std::tuple<std::string, double, double>;

void load_voice(synth::Synthesizer* place, const std::filesystem::path& model,
                const std::filesystem::path& vocoder, const std::filesystem::path& lexicon,
                const std::string& weights, const std::string& device) {
  new (place) synth::Synthesizer(
      model, {.weights = weights, .device = device, .vocoder = vocoder, .lexicon = lexicon});
  if (place->lacks_vocoder()) io::log("notice: {}\n", synth::kGriffinLimNotice);
}

void save_mel_settings(const synth::Synthesizer& voice, const std::filesystem::path& path) {
  io::Outputs().writes(path, ".json");
  synth::write_mel_settings(path, voice.settings(), voice.r());
}

Floats mel_of(const synth::Synthesizer& voice, const GivenFloats<1>& wave, int sample_rate) {
  return as_array(audio::MelExtractor(voice.settings())(
      audio::resample({sample_rate, {wave.data(), wave.data() + wave.size()}}, voice.settings().sample_rate)
          .samples));
}

Floats vocode(const synth::Synthesizer& voice, const GivenFloats<2>& frames, double semitones) {
  audio::Spectrogram mel(static_cast<int>(frames.shape(0)), static_cast<int>(frames.shape(1)));
  std::copy_n(frames.data(), frames.size(), mel.values.begin());
  return as_array(voice.vocoder()(mel, semitones));
}

void make_narrator(synth::Narrator* place, const synth::Synthesizer& voice, const std::string& speaker,
                   double rate, double semitones, std::uint64_t seed, bool split, bool drop_unknown,
                   bool sound, int batch_size) {
  synth::SpeakOptions options{.text = {.split = split, .drop_unknown = drop_unknown},
                              .seed = seed,
                              .rate = rate,
                              .speaker = speaker,
                              .semitones = semitones,
                              .sound = sound,
                              .batch_size = batch_size};
  if (!sound) options.lead_in_seconds = 0;
  new (place) synth::Narrator(voice, options);
}

/// The chunks up to the end of the next sentence, joined. Nothing if there are none.
std::optional<synth::Chunk> next_sentence(synth::Narrator& narrator) {
  std::optional<synth::Chunk> whole = narrator.next();
  while (whole && !whole->sentence && !whole->last) {
    std::optional<synth::Chunk> more = narrator.next();
    if (!more) break;
    more->samples.insert(more->samples.begin(), whole->samples.begin(), whole->samples.end());
    whole->mel.append(more->mel);
    more->mel = std::move(whole->mel);
    more->marks.insert(more->marks.begin(), whole->marks.begin(), whole->marks.end());
    whole = std::move(more);
  }
  return whole;
}

template <class Row, class... Field>
std::vector<std::tuple<Field...>> tuples_of(const std::vector<Row>& rows, Field Row::*... fields) {
  std::vector<std::tuple<Field...>> tuples;
  tuples.reserve(rows.size());
  for (const Row& row : rows) tuples.emplace_back(row.*fields...);
  return tuples;
}

/// The fields of a Speech, in their order in tacodca/_native.pyi.
auto fields_of(synth::Chunk chunk) {
  const auto words = tuples_of(chunk.words, &synth::TimedWord::text, &synth::TimedWord::start,
                               &synth::TimedWord::end, &synth::TimedWord::line);
  const auto cues = tuples_of(chunk.cues, &synth::Cue::text, &synth::Cue::start, &synth::Cue::end);
  const auto marks = tuples_of(chunk.marks, &synth::TimedMark::name, &synth::TimedMark::time);
  std::vector<float> weights;
  synth::SpokenSentence sentence = chunk.sentence.value_or(synth::SpokenSentence());
  for (const auto& [step, token, value] : sentence.attention)
    weights.insert(weights.end(), {static_cast<float>(step), static_cast<float>(token), value});
  return std::tuple(as_array(std::move(chunk.samples)), as_array(std::move(chunk.mel)), words, cues, marks,
                    sentence.stopped, sentence.tokens, as_array(std::move(sentence.stop_probabilities)),
                    as_array(std::move(weights), {sentence.attention.size(), 3}));
}

void write_sound(const std::filesystem::path& path, const GivenFloats<1>& wave, int sample_rate) {
  synth::write_sound(path, sample_rate, [&](const synth::SoundSink& sink) {
    sink(audio::limit_peaks({wave.data(), wave.data() + wave.size()}));
  });
}

std::string subtitles_of(const std::vector<CueRow>& rows, bool webvtt) {
  std::vector<synth::Cue> cues;
  cues.reserve(rows.size());
  for (const auto& [text, start, end] : rows) cues.push_back({text, start, end});
  return synth::SubtitleWriter(webvtt ? synth::SubtitleFormat::kWebVtt : synth::SubtitleFormat::kSrt)
      .add(cues);
}

nb::bytes encode_wav(const GivenFloats<1>& wave, int sample_rate) {
  const std::string bytes = audio::encode_wav({sample_rate, {wave.data(), wave.data() + wave.size()}});
  return nb::bytes(bytes.data(), bytes.size());
}

}  // namespace

void bind_speech(nb::module_& module) {
  using Path = const std::filesystem::path&;
  using Text = const std::string&;
  using synth::Narrator;
  using synth::Synthesizer;
  nb::class_<Synthesizer>(module, "Voice")
      .def("__init__", load_voice, WithoutGil())
      .def_prop_ro("sample_rate", [](const Synthesizer& voice) { return voice.settings().sample_rate; })
      .def_prop_ro("hop_size", [](const Synthesizer& voice) { return voice.settings().hop_size; })
      .def_prop_ro("bands", [](const Synthesizer& voice) { return voice.settings().bands; })
      .def_prop_ro("r", &Synthesizer::r)
      .def_prop_ro("speakers", &Synthesizer::speakers)
      .def(
          "warning", [](const Synthesizer& voice) { return voice.frontend().espeak_warning(); }, WithoutGil())
      .def("save_mel_settings", save_mel_settings, WithoutGil())
      .def("mel_of", mel_of, WithoutGil())
      .def("vocode", vocode, WithoutGil());
  nb::class_<Narrator>(module, "Narrator")
      .def("__init__", make_narrator, WithoutGil())
      .def(
          "read",
          [](Narrator& narrator, Text raw, Text format) {
            narrator.read(io::decode_text(raw, "text", "utf-8"), text::markup_named(format));
          },
          WithoutGil())
      .def(
          "add", [](Narrator& narrator, Text more) { narrator.add(more); }, WithoutGil())
      .def("finish", &Narrator::finish, WithoutGil())
      .def("take_warnings", &Narrator::take_warnings)
      .def(
          "next_sentence",
          [](Narrator& narrator) {
            std::optional<synth::Chunk> chunk = next_sentence(narrator);
            return chunk ? std::optional(fields_of(std::move(*chunk))) : std::nullopt;
          },
          WithoutGil());
  module.def("choose_device", [](Text name) { return ops::choose_device(name); }, WithoutGil());
  module.def("export_voice", [](Path model, Path out) { synth::export_voice(model, out); }, WithoutGil());
  module.def("write_sound", write_sound, WithoutGil());
  module.def("subtitles_of", subtitles_of);
  module.def("encode_wav", encode_wav);
}

}  // namespace tacodca::python
