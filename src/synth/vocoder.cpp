#include "synth/vocoder.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "audio/griffin_lim.h"
#include "config/stored.h"
#include "io/builtin.h"
#include "io/error.h"
#include "io/run_layout.h"
#include "io/safetensors.h"
#include "models/vocoders/hifigan.h"
#include "models/vocoders/source_filter_stream.h"

namespace tacodca::synth {
namespace {

/// Null for a file that may be a HiFi-GAN.
std::shared_ptr<const model::SourceFilter> load_source_filter(const std::string& name, at::Device device) {
  if (std::error_code absent; !io::is_builtin(name) && !std::filesystem::exists(name, absent)) {
    throw io::InputError(name,
                         "no vocoder file is here; give griffin-lim, a voice that has a vocoder, or a file "
                         "from `scripts/convert hifigan`");
  }
  auto vocoder = model::SourceFilter::load(name, device);
  if (!vocoder && io::read_safetensors_metadata(io::model_file(name))["format"] == "tacodca") {
    throw io::InputError(name,
                         "this voice has no vocoder; train one with `tacodca train --vocoder-only`, or make "
                         "one with `scripts/convert hifigan`");
  }
  return vocoder;
}

template <class Streaming>
Vocoder::Stream stream_of(Streaming streaming) {
  const auto shared = std::make_shared<Streaming>(std::move(streaming));
  return {[shared](const audio::Spectrogram& more) { return shared->add(more); },
          [shared] { return shared->finish(); }};
}

}  // namespace

Vocoder::Vocoder(const audio::MelSettings& settings, const std::string& name, const std::string& device)
    : settings_(settings) {
  if (name == kGriffinLim) return;
  source_filter_ = load_source_filter(name, ops::open_device(device));
  if (!source_filter_) hifigan_ = std::make_shared<const HifiGan>(name, ops::open_device(device));
  audio::MelSettings needed = hifigan_ ? hifigan_->settings() : source_filter_->settings();
  if (hifigan_) needed.log_floor = settings.log_floor;  // It raises a mel to its own.
  require_settings(needed, name);
}

Vocoder Vocoder::of_voice(const audio::MelSettings& settings, const std::filesystem::path& model,
                          const std::string& device) {
  Vocoder vocoder(settings);
  vocoder.source_filter_ = model::SourceFilter::load(model, ops::open_device(device));
  if (vocoder.source_filter_) vocoder.require_settings(vocoder.source_filter_->settings(), model);
  return vocoder;
}

void Vocoder::require_settings(const audio::MelSettings& needed, const std::filesystem::path& file) const {
  std::vector<std::string> fields;
  for (const auto& [key, wanted, given] :
       config::differences({.audio{.mel = needed}}, {.audio{.mel = settings_}}))
    fields.push_back(fmt::format("{} = {} (not {})", key, wanted, given));
  if (fields.empty()) return;
  throw io::InputError(
      file,
      fmt::format("this vocoder was made for {}; choose one made for these mels, or train the voice with "
                  "its settings",
                  fmt::join(fields, ", ")));
}

audio::MelSettings Vocoder::settings_of(const std::string& file) {
  const auto source_filter = load_source_filter(file, at::kCPU);
  return source_filter ? source_filter->settings() : HifiGan(file).settings();
}

Vocoder Vocoder::transposed(double semitones) const {
  if (std::isnan(semitones) || std::abs(semitones) > kMaxSemitones)
    throw io::InputError(fmt::format("--pitch must be from -{0} to {0} semitones", kMaxSemitones));
  if (semitones != 0 && !source_filter_) {
    throw io::InputError(
        "--pitch needs a voice's own vocoder, not Griffin-Lim or HiFi-GAN; `tacodca train --vocoder-only` "
        "gives a voice one");
  }
  Vocoder shifted = *this;
  shifted.semitones_ = semitones;
  return shifted;
}

audio::Wave Vocoder::operator()(const audio::Spectrogram& mel) const {
  if (source_filter_) return {settings_.sample_rate, model::vocode(*source_filter_, mel, {semitones_})};
  if (!hifigan_) return audio::griffin_lim(mel, settings_);
  constexpr int kChunkFrames = 1024;  // About 200 MB in the largest generator.
  audio::ChunkedVocoder chunks = in_chunks(kChunkFrames);
  audio::Wave wave{settings_.sample_rate, chunks.add(mel)};
  std::ranges::copy(chunks.finish(), std::back_inserter(wave.samples));
  return wave;
}

Vocoder::Stream Vocoder::stream() const {
  constexpr int kChunkFrames = 128;
  if (source_filter_) return stream_of(model::SourceFilterStream(*source_filter_, {semitones_}));
  return stream_of(in_chunks(kChunkFrames));
}

Vocoder::Stream Vocoder::eager_stream() const {
  if (!source_filter_) return stream();
  return stream_of(model::SourceFilterStream(*source_filter_, {.semitones = semitones_, .eager = true}));
}

audio::ChunkedVocoder Vocoder::in_chunks(int chunk_frames) const {
  if (hifigan_) return {{std::cref(*hifigan_), settings_.hop_size, hifigan_->context_frames()}, chunk_frames};
  const int context =
      source_filter_ ? source_filter_->context_frames() : 2 * settings_.fft_size / settings_.hop_size;
  return {
      {[this](const audio::Spectrogram& mel) { return (*this)(mel).samples; }, settings_.hop_size, context},
      chunk_frames};
}

}  // namespace tacodca::synth
