#include "synth/vocoder.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "audio/chunked_vocoder.h"
#include "config/stored.h"
#include "io/builtin.h"
#include "io/error.h"
#include "io/run_layout.h"
#include "io/safetensors.h"
#include "models/vocoders/hifigan.h"
#include "models/vocoders/source_filter_stream.h"
#include "ops/packed_matrix.h"

namespace tacodca::synth {
namespace {

Vocoder::Stream stream_of(audio::ChunkedVocoder streaming) {
  return [streaming](const audio::Spectrogram& more, bool last) mutable {
    std::vector<float> samples = streaming.add(more);
    if (last) std::ranges::copy(streaming.finish(), std::back_inserter(samples));
    return samples;
  };
}

class GriffinLimVocoder : public Vocoder {
 public:
  explicit GriffinLimVocoder(const audio::MelSettings& settings) : settings_(settings) {}

  const audio::MelSettings& settings() const override { return settings_; }

  /// Its phases do not agree across a cut, so a mel that comes whole is not cut.
  Stream start(const StreamOptions& /*options*/) const override {
    const auto whole = [this](const audio::Spectrogram& mel) {
      return audio::griffin_lim(mel, settings_).samples;
    };
    const Stream in_chunks = stream_of(audio::ChunkedVocoder(
        {whole, settings_.hop_size, 2 * settings_.fft_size / settings_.hop_size}, /*chunk_frames=*/128));
    return [whole, in_chunks, first = true](const audio::Spectrogram& more, bool last) mutable {
      return std::exchange(first, false) && last ? whole(more) : in_chunks(more, last);
    };
  }

 private:
  audio::MelSettings settings_;
};

class HifiGanVocoder : public Vocoder {
 public:
  HifiGanVocoder(const std::filesystem::path& file, at::Device device) : network_(file, device) {}

  const audio::MelSettings& settings() const override { return network_.settings(); }

  /// In the largest generator, a chunk of 512 frames takes about 100 MB.
  Stream start(const StreamOptions& options) const override {
    return stream_of(audio::ChunkedVocoder(
        {std::cref(network_), settings().hop_size, network_.context_frames()}, options.eager ? 128 : 512));
  }

 private:
  HifiGan network_;
};

class SourceFilterVocoder : public Vocoder {
 public:
  explicit SourceFilterVocoder(std::shared_ptr<const model::SourceFilter> network,
                               ops::Integers integers = ops::Integers::kNone)
      : network_(std::move(network)), integers_(integers), packed_(network_->matrices()) {}

  const std::shared_ptr<const model::SourceFilter>& network() const { return network_; }

  const audio::MelSettings& settings() const override { return network_->settings(); }
  bool has_pitch() const override { return true; }

  Stream start(const StreamOptions& options) const override {
    return model::SourceFilterStream(
        *network_,
        {.semitones = options.semitones, .eager = options.eager, .packed = &packed_, .integers = integers_});
  }

 private:
  std::shared_ptr<const model::SourceFilter> network_;
  ops::Integers integers_;
  mutable ops::PackedWeights packed_;
};

/// Returns `vocoder` if it was made for these mels, and otherwise names each key that differs.
std::shared_ptr<const Vocoder> made_for(const audio::MelSettings& settings,
                                        std::shared_ptr<const Vocoder> vocoder,
                                        const std::filesystem::path& file) {
  audio::MelSettings needed = vocoder->settings();
  if (!vocoder->has_pitch())
    needed.log_floor = settings.log_floor;  // HiFi-GAN raises a mel to its own floor.
  std::vector<std::string> fields;
  for (const auto& [key, wanted, given] :
       config::differences({.audio{.mel = needed}}, {.audio{.mel = settings}}))
    fields.push_back(fmt::format("{} = {} (not {})", key, wanted, given));
  if (fields.empty()) return vocoder;
  throw io::InputError(
      file,
      fmt::format("this vocoder was made for {}; choose one made for these mels, or train the voice with "
                  "its settings",
                  fmt::join(fields, ", ")));
}

}  // namespace

std::vector<float> Vocoder::operator()(const audio::Spectrogram& mel, double semitones) const {
  require_pitch(*this, semitones);
  return start({semitones})(mel, /*last=*/true);
}

std::shared_ptr<const Vocoder> load_vocoder_file(const std::string& name, const std::string& device) {
  if (std::error_code absent; !io::is_builtin(name) && !std::filesystem::exists(name, absent)) {
    throw io::InputError(name,
                         "no vocoder file is here; give griffin-lim, a voice that has a vocoder, or a file "
                         "from `scripts/convert hifigan`");
  }
  if (auto network = model::SourceFilter::load(name, ops::open_device(device)))
    return std::make_shared<SourceFilterVocoder>(std::move(network));
  if (io::read_safetensors_metadata(io::model_file(name))["format"] == "tacodca") {
    throw io::InputError(name,
                         "this voice has no vocoder; train one with `tacodca train --vocoder-only`, or make "
                         "one with `scripts/convert hifigan`");
  }
  return std::make_shared<HifiGanVocoder>(name, ops::open_device(device));
}

std::shared_ptr<const Vocoder> load_vocoder(const audio::MelSettings& settings, const std::string& name,
                                            const std::string& device) {
  if (name == kGriffinLim) return std::make_shared<GriffinLimVocoder>(settings);
  return made_for(settings, load_vocoder_file(name, device), name);
}

std::shared_ptr<const Vocoder> load_own_vocoder(const audio::MelSettings& settings,
                                                const std::filesystem::path& model,
                                                const std::string& device) {
  auto network = model::SourceFilter::load(model, ops::open_device(device));
  return network ? made_for(settings, std::make_shared<SourceFilterVocoder>(std::move(network)), model)
                 : nullptr;
}

std::shared_ptr<const Vocoder> in_integers(std::shared_ptr<const Vocoder> vocoder) {
  const auto* own = dynamic_cast<const SourceFilterVocoder*>(vocoder.get());
  if (own == nullptr) return vocoder;
  return std::make_shared<SourceFilterVocoder>(own->network(), ops::Integers::kInt16);
}

void require_pitch(const Vocoder& vocoder, double semitones) {
  if (std::isnan(semitones) || std::abs(semitones) > kMaxSemitones)
    throw io::InputError(fmt::format("--pitch must be from -{0} to {0} semitones", kMaxSemitones));
  if (semitones == 0 || vocoder.has_pitch()) return;
  throw io::InputError(
      "--pitch needs a voice's own vocoder, not Griffin-Lim or HiFi-GAN; `tacodca train --vocoder-only` "
      "gives a voice one");
}

}  // namespace tacodca::synth
