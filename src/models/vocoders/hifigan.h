#pragma once

#include <filesystem>

#include "audio/settings.h"
#include "ops/state_dict.h"
#include "ops/torch.h"
#include "tacodca/audio.h"

namespace tacodca::synth {

/// docs/formats.md describes the file.
inline constexpr int kVocoderFileVersion = 1;

/// The generator of HiFi-GAN (Kong, Kim and Bae, 2020), in any of its sizes.
class HifiGan {
 public:
  /// Throws io::InputError for a file that is not one.
  explicit HifiGan(const std::filesystem::path& path, at::Device device = at::kCPU);

  /// The mels that it was trained on.
  const audio::MelSettings& settings() const { return settings_; }
  /// How many frames on each side of a sample can change it.
  int context_frames() const;

  /// Returns frames * hop samples.
  std::vector<float> operator()(const audio::Spectrogram& mel) const;

 private:
  struct Layer {
    Tensor weight;
    Tensor bias;
    std::int64_t step = 1;  ///< The dilation, or for an upsampling layer the stride.

    Tensor convolve(const Tensor& input) const;
    std::int64_t context() const { return weight.size(2) / 2 * step; }
  };
  /// Each adds to its input what a run of layers makes of it.
  using ResidualBlock = std::vector<std::vector<Layer>>;
  struct Stage {
    Layer upsample;
    std::vector<ResidualBlock> blocks;
  };

  void read(const ops::StateDict& file, at::Device device);

  audio::MelSettings settings_;
  float slope_ = 0.1F;
  Tensor mean_;
  Tensor scale_;
  Layer first_;
  std::vector<Stage> stages_;
  Layer last_;
};

}  // namespace tacodca::synth
