#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <memory>
#include <optional>
#include <tuple>

#include "audio/limiter.h"
#include "audio/mel.h"
#include "audio/resample.h"
#include "io/console.h"
#include "io/text_file.h"
#include "ops/runtime.h"
#include "python/bindings.h"
#include "synth/griffin_lim_notice.h"
#include "synth/live_text.h"
#include "synth/narrator.h"
#include "synth/sound_file.h"

namespace tacodca::python {
namespace {

using WithoutGil = nb::call_guard<nb::gil_scoped_release>;
using Floats = nb::ndarray<nb::numpy, float>;
template <int kDimensions>
using GivenFloats = nb::ndarray<const float, nb::ndim<kDimensions>, nb::c_contig, nb::device::cpu>;
using CueRow = std::tuple<std::string, double, double>;

/// An array that owns `values`. It takes the GIL.
Floats as_array(std::vector<float> values, std::initializer_list<std::size_t> shape) {
  const nb::gil_scoped_acquire gil;
  auto held = std::make_unique<std::vector<float>>(std::move(values));
  const nb::capsule owner(held.get(),
                          [](void* vector) noexcept { delete static_cast<std::vector<float>*>(vector); });
  return {held.release()->data(), shape, owner};
}

Floats as_array(std::vector<float> samples) {
  const std::size_t count = samples.size();
  return as_array(std::move(samples), {count});
}

/// [frames, bands].
Floats as_array(audio::Spectrogram mel) {
  return as_array(std::move(mel.values),
                  {static_cast<std::size_t>(mel.frames), static_cast<std::size_t>(mel.bands)});
}

struct LoadedVoice {
  synth::Synthesizer synthesizer;
  synth::Vocoder vocoder;

  LoadedVoice(const std::filesystem::path& model, const std::filesystem::path& other_vocoder,
              const std::string& weights, const std::string& device)
      : synthesizer(model, {.weights = weights, .device = device}),
        vocoder(other_vocoder.empty() ? synthesizer.vocoder()
                                      : synth::Vocoder(synthesizer.settings(), other_vocoder, device)) {
    if (other_vocoder.empty() && !vocoder.is_neural()) io::log("notice: {}\n", synth::kGriffinLimNotice);
  }

  Floats mel_of(const GivenFloats<1>& wave, int sample_rate) const {
    const audio::MelSettings& settings = synthesizer.settings();
    return as_array(audio::MelExtractor(settings)(
        audio::resample({sample_rate, {wave.data(), wave.data() + wave.size()}}, settings.sample_rate)
            .samples));
  }

  Floats vocode(const GivenFloats<2>& frames, double semitones) const {
    audio::Spectrogram mel(static_cast<int>(frames.shape(0)), static_cast<int>(frames.shape(1)));
    std::copy_n(frames.data(), frames.size(), mel.values.begin());
    return as_array(vocoder.transposed(semitones)(mel).samples);
  }
};

/// One text on its way through a voice: a whole document, or plain text that is still being written.
class Reading {
 public:
  Reading(const LoadedVoice& voice, const std::string& speaker, double rate, double semitones,
          std::uint64_t seed, bool split, bool drop_unknown, int threads)
      : synthesizer_(voice.synthesizer),
        text_options_{.split = split, .drop_unknown = drop_unknown},
        narrator_(synthesizer_, voice.vocoder,
                  {{.text = text_options_, .seed = seed, .rate = rate, .speaker = speaker},
                   semitones,
                   /*timed=*/true,
                   threads}) {}

  /// Returns the warnings.
  std::vector<std::string> read(const std::string& raw, const std::string& format) {
    text::Document document =
        narrator_.read(io::decode_text(raw, "text", "utf-8"), text::markup_named(format));
    sentences_ = std::move(document.sentences);
    return with_notice(std::move(document.warnings), document.dropped);
  }

  void add(const std::string& more) { queue(live().add(more)); }
  void finish() { queue(live().finish()); }
  /// Once all that add() was given has been spoken. Returns the warnings.
  std::vector<std::string> check() {
    live().check();
    return with_notice({}, live().dropped());
  }

  bool has_sentences() const { return next_ < sentences_.size(); }

  /// Of so many more sentences: (wave, mel, words, cues, marks, the lines of those that did not stop).
  auto speak(std::size_t count) {
    const auto rest = std::span(sentences_).subspan(next_);
    const std::vector<synth::Passage> passages = narrator_.speak(rest.first(std::min(count, rest.size())));
    next_ += passages.size();
    std::vector<float> wave;
    narrator_.play(passages,
                   [&](std::span<const float> more) { wave.insert(wave.end(), more.begin(), more.end()); });
    std::vector<std::tuple<std::string, double, double, long>> words;
    std::vector<CueRow> cues;
    std::vector<std::tuple<std::string, double>> marks;
    std::vector<long> cut_off;
    for (const synth::Passage& passage : passages) {
      for (const auto& [text, start, end, line] : passage.words) words.emplace_back(text, start, end, line);
      for (const auto& [text, start, end] : passage.cues) cues.emplace_back(text, start, end);
      for (const auto& [name, time] : passage.marks) marks.emplace_back(name, time);
      if (!passage.piece.stopped) cut_off.push_back(passage.piece.text.line);
    }
    return std::tuple(as_array(std::move(wave)), as_array(narrator_.mel_of(passages)), words, cues, marks,
                      cut_off);
  }

 private:
  static std::vector<std::string> with_notice(std::vector<std::string> warnings,
                                              std::span<const text::UnknownSymbol> dropped) {
    if (!dropped.empty())
      warnings.push_back("the voice lacks these symbols:\n" + text::unknown_symbol_table(dropped));
    return warnings;
  }

  synth::LiveText& live() { return live_ ? *live_ : live_.emplace(synthesizer_.frontend(), text_options_); }

  void queue(text::Speech speech) {
    sentences_.erase(sentences_.begin(),
                     sentences_.begin() + static_cast<std::ptrdiff_t>(std::exchange(next_, 0)));
    for (text::SpeechPiece& piece : speech.pieces) sentences_.push_back({std::move(piece)});
  }

  synth::Synthesizer synthesizer_;
  text::SpeechOptions text_options_;
  synth::Narrator narrator_;
  std::optional<synth::LiveText> live_;
  std::vector<text::Sentence> sentences_;
  std::size_t next_ = 0;
};

void write_sound(const std::filesystem::path& path, const GivenFloats<1>& wave, int sample_rate) {
  synth::write_sound(path, sample_rate, synth::Holding::kNone,
                     [&](const synth::SoundSink& sink) { sink({wave.data(), wave.size()}); });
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
  nb::class_<LoadedVoice>(module, "Voice")
      .def(nb::init<Path, Path, Text, Text>(), WithoutGil())
      .def_prop_ro("sample_rate",
                   [](const LoadedVoice& voice) { return voice.synthesizer.settings().sample_rate; })
      .def_prop_ro("hop_size", [](const LoadedVoice& voice) { return voice.synthesizer.settings().hop_size; })
      .def_prop_ro("bands", [](const LoadedVoice& voice) { return voice.synthesizer.settings().bands; })
      .def_prop_ro("speakers", [](const LoadedVoice& voice) { return voice.synthesizer.speakers(); })
      .def(
          "warning", [](const LoadedVoice& voice) { return voice.synthesizer.frontend().espeak_warning(); },
          WithoutGil())
      .def("mel_of", &LoadedVoice::mel_of, WithoutGil())
      .def("vocode", &LoadedVoice::vocode, WithoutGil());
  nb::class_<Reading>(module, "Reading")
      .def(nb::init<const LoadedVoice&, Text, double, double, std::uint64_t, bool, bool, int>(), WithoutGil())
      .def("read", &Reading::read, WithoutGil())
      .def("add", &Reading::add, WithoutGil())
      .def("finish", &Reading::finish, WithoutGil())
      .def("check", &Reading::check, WithoutGil())
      .def("has_sentences", &Reading::has_sentences)
      .def("speak", &Reading::speak, WithoutGil());
  module.def("choose_device", [](Text name) { return ops::choose_device(name); }, WithoutGil());
  module.def("export_voice", synth::export_voice, WithoutGil());
  module.def("write_sound", write_sound, WithoutGil());
  module.def("subtitles_of", subtitles_of);
  module.def("encode_wav", encode_wav);
  module.def("limit_peaks", [](const GivenFloats<1>& wave) {
    return as_array(audio::limit_peaks({wave.data(), wave.data() + wave.size()}));
  });
}

}  // namespace tacodca::python
