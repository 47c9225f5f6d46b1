#pragma once

#include <filesystem>
#include <memory>

#include "config/recipe.h"
#include "models/vocoders/mixed_excitation.h"
#include "ops/execution_context.h"
#include "ops/state_dict.h"
#include "tacodca/audio.h"

namespace tacodca::model {

/// docs/formats.md describes the file.
inline constexpr int kSourceFilterVersion = 1;

/// What the network reads from a mel.
struct VocoderControls {
  Tensor octaves;  ///< log2 of the pitch in hertz, [batch, frames * subframes]. Unvoiced ones have one too.
  FilterControls filter;
  Tensor hidden;  ///< The last layer, [batch, frames, dim].
};

/// A source-filter vocoder. A ConvNeXt network reads the pitch and a filter
/// from the mel; pulses at that pitch then make the harmonics that a predicted mel has lost.
class SourceFilter {
 public:
  SourceFilter(const audio::MelSettings& settings, const config::VocoderSettings& shape, std::uint64_t seed,
               at::Device device);

  /// The one in a voice file or a vocoder file. A run, and a voice or checkpoint in it, have the one that the
  /// run trained, or else that of the voice that it started from. Null if there is none. Throws
  /// io::InputError for one that is damaged.
  static std::shared_ptr<SourceFilter> load(const std::filesystem::path& model, at::Device device = at::kCPU);
  /// Adds it to a voice's file, or to an empty one. The tensors are its own, not copies.
  void save(ops::StateDict& file) const;

  const audio::MelSettings& settings() const { return settings_; }
  const config::VocoderSettings& shape() const { return shape_; }
  const ops::Parameters& parameters() const { return parameters_; }
  const MixedExcitation& filter() const { return filter_; }
  /// The frames that the network sees on each side.
  int context_frames() const;

  /// Both are [bands], in the preset's units.
  void set_mel_statistics(const std::vector<float>& mean, const std::vector<float>& deviation) const;

  /// mel: [batch, context + frames + context, bands], in the preset's units. Nothing is padded, so a frame's
  /// controls do not depend on where the mel was cut.
  /// `pitch`, if given, is pitch_of() the same frames. With vocoder.reads_pitch, it overrules the network's
  /// own.
  VocoderControls predict(const Tensor& mel, const ops::ExecutionContext& context,
                          const Tensor& pitch = {}) const;

  /// Sharpens the formants, at the same power. A network that is trained on distances hedges, and so
  /// flattens them.
  Tensor postfilter(const Tensor& envelope, const ops::ExecutionContext& context) const;

  /// All that it multiplies by, for ops::PackedWeights.
  std::vector<Tensor> matrices() const;

  /// The fixed matrices beside the weights, for a graph that restates the network.
  struct Tables {
    Tensor band_smoothing, to_subframes, envelope_smoothing;
  };
  Tables tables() const { return {band_smoothing_, to_subframes_, envelope_smoothing_}; }

 private:
  struct Linear {
    Tensor weight;
    Tensor bias;

    Tensor operator()(const Tensor& input, const ops::ExecutionContext& context) const;
  };
  struct Block {
    Tensor depthwise;  // [taps, dim]
    Linear expand;
    Linear contract;
  };

  Linear make_linear(const std::string& name, std::int64_t inputs, std::int64_t outputs, double scale = 1);
  /// Interpolates [batch, 1 + frames + 1, channels] to [batch, frames * subframes, channels].
  Tensor by_subframe(const Tensor& values) const;
  /// The mel's own envelope, which the network corrects. mel: [batch, 1 + frames + 1, bands].
  Tensor smoothed_envelope(const Tensor& mel, const ops::ExecutionContext& context) const;

  audio::MelSettings settings_;
  config::VocoderSettings shape_;
  ops::Parameters parameters_;
  MixedExcitation filter_;
  Tensor mean_;
  Tensor deviation_;
  Linear input_;
  Tensor pitch_input_;  // [dim, kPitchFeatures], with vocoder.reads_pitch.
  std::vector<Block> blocks_;
  Linear output_;
  Tensor band_smoothing_;      // [bands, points]
  Tensor to_subframes_;        // [subframes, 3], from a frame and its neighbours.
  Tensor envelope_smoothing_;  // [points, points]
};

/// The frames from `first` up to `end`, as [frames, bands]. Beyond its ends, the mel's first and last go on.
Tensor frames_of(const audio::Spectrogram& mel, int first, int end);

inline constexpr int kPitchFeatures = 3;
/// The same frames' pitch, as [frames, kPitchFeatures]: 1, the octaves over audio::kMiddleOctave, and the
/// voicing. All three are 0 where it is not known.
Tensor pitch_of(const audio::Spectrogram& mel, int first, int end);

}  // namespace tacodca::model
