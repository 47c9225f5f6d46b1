#pragma once

#include <optional>

#include "data/batch.h"
#include "models/tacotron2/decoder.h"
#include "ops/execution_context.h"
#include "models/tacotron2/encoder.h"

namespace tacodca::model {

/// Everything that fixes the shapes of a model's weights.
struct Architecture {
  config::ModelSettings settings;
  int symbols = 0;
  int bands = 80;
  int max_r = 1;
  int ddc_r = 0;  ///< The r of a second decoder that only training uses; 0 for none.
};

struct EncodedText {
  Ragged text;
  Tensor values;  ///< [text.rows(), encoder_dim]
};

/// A teacher-forced pass. Frames are normalised, [speech.rows(), bands].
struct Prediction {
  EncodedText encoded;
  Ragged speech;
  Tensor targets;
  Decoded decoded;
  Tensor refined;                 ///< After the postnet.
  std::optional<Decoded> coarse;  ///< From the second decoder, in training.
};

class Tacotron2 {
 public:
  Tacotron2(const Architecture& architecture, std::uint64_t seed, at::Device device = default_device());
  Tacotron2(Tacotron2&&) = default;
  Tacotron2& operator=(Tacotron2&&) = default;

  Prediction teacher_force(data::Batch batch, int r, const Pass& pass) const;

  /// Reads only the examples' tokens.
  EncodedText encode(data::Batch batch, const Pass& pass) const;
  const Decoder& decoder() const { return decoder_; }
  void replace_attention(attention::AttentionScan scan) { decoder_.replace_attention(scan); }
  /// Adds the postnet's correction.
  Tensor refine(const Tensor& frames, const Ragged& speech, const Pass& pass) const;

  /// How many frames on each side the postnet sees.
  int postnet_reach() const { return static_cast<int>(ConvolutionBlock::kTaps / 2 * postnet_.size()); }

  /// The model works on mels with zero mean and unit deviation in each band.
  void set_mel_statistics(const std::vector<float>& mean, const std::vector<float>& deviation);
  audio::Spectrogram to_spectrogram(const Tensor& normalised_frames) const;

  at::Device device() const { return parameters_.device(); }
  const Architecture& architecture() const { return architecture_; }
  const Parameters& parameters() const { return parameters_; }

 private:
  Architecture architecture_;
  Parameters parameters_;
  Encoder encoder_;
  Decoder decoder_;
  std::vector<ConvolutionBlock> postnet_;
  std::optional<Decoder> coarse_decoder_;
  Tensor mel_mean_;
  Tensor mel_deviation_;
};

Pass make_pass(data::Batch batch, bool training, attention::Path path);

}  // namespace tacodca::model
