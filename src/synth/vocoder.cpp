#include "synth/vocoder.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "audio/griffin_lim.h"
#include "config/stored.h"
#include "io/error.h"
#include "models/vocoders/hifigan.h"
#include "ops/execution_context.h"

namespace tacodca::synth {
namespace {

std::shared_ptr<const HifiGan> load_network(const std::string& file, at::Device device = at::kCPU) {
  if (std::error_code absent; !std::filesystem::is_regular_file(file, absent)) {
    throw io::InputError(
        file, "no vocoder file is here; give griffin-lim, or a file from `scripts/convert hifigan`");
  }
  return std::make_shared<const HifiGan>(file, device);
}

}  // namespace

Vocoder::Vocoder(const audio::MelSettings& settings, const std::string& name, const std::string& device)
    : settings_(settings) {
  if (name == kGriffinLim) return;
  network_ = load_network(name, ops::open_device(device));
  std::vector<std::string> fields;
  for (const auto& [key, needed, given] :
       config::differences({.audio{.mel = network_->settings()}}, {.audio{.mel = settings}})) {
    fields.push_back(fmt::format("{} = {} (not {})", key, needed, given));
  }
  if (fields.empty()) return;
  throw io::InputError(
      name,
      fmt::format("this vocoder was made for {}; choose one made for these mels, or train the voice with "
                  "its settings",
                  fmt::join(fields, ", ")));
}

audio::MelSettings Vocoder::settings_of(const std::string& file) { return load_network(file)->settings(); }

audio::Wave Vocoder::operator()(const audio::Spectrogram& mel) const {
  if (!network_) return audio::griffin_lim(mel, settings_);
  constexpr int kChunkFrames = 1024;  // About 200 MB in the largest generator.
  audio::ChunkedVocoder chunks = in_chunks(kChunkFrames);
  audio::Wave wave{settings_.sample_rate, chunks.add(mel)};
  std::ranges::copy(chunks.finish(), std::back_inserter(wave.samples));
  return wave;
}

audio::ChunkedVocoder Vocoder::in_chunks(int chunk_frames) const {
  if (network_) return {{std::cref(*network_), settings_.hop_size, network_->context_frames()}, chunk_frames};
  const auto reconstruct = [this](const audio::Spectrogram& mel) {
    return audio::griffin_lim(mel, settings_).samples;
  };
  return {{reconstruct, settings_.hop_size, 2 * settings_.fft_size / settings_.hop_size}, chunk_frames};
}

}  // namespace tacodca::synth
