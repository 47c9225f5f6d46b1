#pragma once

// Tacotron2 (Shen et al. 2018, "Natural TTS Synthesis by Conditioning WaveNet on Mel Spectrogram
// Predictions"), with the reduction factor r of Tacotron (Wang et al. 2017): each decoder step gives r
// frames. With model.architecture = "tacotron" it has the layers of that paper instead.

#include <optional>

#include "data/batch.h"
#include "models/tacotron2/decoder.h"
#include "models/tacotron2/encoder.h"
#include "ops/convolution.h"

namespace tacodca::model {

/// Everything that fixes the shapes of a model's weights.
struct Architecture {
  config::ModelSettings settings;
  int symbols = 0;
  int bands = 80;
  int max_r = 1;
  int ddc_r = 0;     ///< The r of a second decoder that only training uses; 0 for none.
  int speakers = 0;  ///< Rows of the speaker embedding; 0 for none.

  /// The values of a decoded frame: the mel's bands, and with model.pitch the octave and the voicing.
  int frame_width() const { return bands + (settings.pitch ? 2 : 0); }
};

struct EncodedText {
  ops::Ragged text;
  Tensor values;  ///< [text.rows(), encoder_dim]
};

/// A teacher-forced pass. Frames are normalised, [speech.rows(), frame width].
struct Prediction {
  EncodedText encoded;
  ops::Ragged speech;
  Tensor targets;
  Decoded decoded;
  Tensor after_postnet;
  std::optional<Decoded> coarse;  ///< From the second decoder, in training.
  int bands = 0;                  ///< The first columns of the frames, which are the mel.
};

class Tacotron2 {
 public:
  Tacotron2(const Architecture& architecture, std::uint64_t seed, at::Device device = at::kCPU);
  Tacotron2(Tacotron2&&) = default;
  Tacotron2& operator=(Tacotron2&&) = default;

  /// A pass over this batch, on the model's device whatever `context` names.
  ops::Pass make_pass(data::Batch batch, bool training, const ops::ExecutionContext& context) const;

  /// The examples' mels and pitch, normalised and end to end: [frames, frame width].
  Tensor frames_of(data::Batch batch) const;
  Prediction teacher_force(data::Batch batch, int r, const ops::Pass& pass) const;

  /// Reads only the examples' tokens and conditioning.
  EncodedText encode(data::Batch batch, const ops::Pass& pass) const;
  /// Speakers that only training uses, numbered on from the model's own. They are neither learnt nor saved.
  void set_rehearsed_speakers(const Tensor& embedding) { rehearsed_speakers_ = embedding.to(device()); }
  const Decoder& decoder() const { return decoder_; }
  Decoder& decoder() { return decoder_; }
  /// Adds the postnet's correction.
  Tensor postnet(const Tensor& frames, const ops::Ragged& speech, const ops::Pass& pass) const;

  /// How synthesis feeds the postnet: see Postnet in models/architectures.h.
  int postnet_context_frames() const { return postnet_.context_frames; }
  int postnet_block_frames() const { return postnet_.block_frames; }

  /// The model works on mels with zero mean and unit deviation in each band.
  void set_mel_statistics(const std::vector<float>& mean, const std::vector<float>& deviation);
  /// Moves all that the model says by `bands` [bands], and any pitch by `octaves`.
  void shift_means(const Tensor& bands, double octaves);
  Tensor denormalise(const Tensor& frames) const { return at::addcmul(mel_mean_, frames, mel_deviation_); }
  /// The log-mels of normalised frames: [frames, bands].
  Tensor log_mels(const Tensor& frames) const { return mel_part(denormalise(frames)); }
  audio::Spectrogram to_spectrogram(const Tensor& normalised_frames) const;

  at::Device device() const { return parameters_.device(); }
  const Architecture& architecture() const { return architecture_; }
  const ops::Parameters& parameters() const { return parameters_; }

 private:
  Tensor mel_part(const Tensor& frames) const { return frames.narrow(-1, 0, architecture_.bands); }

  Architecture architecture_;
  ops::Parameters parameters_;
  Encoder encoder_;
  Tensor speaker_embedding_;  // Added to the memory, so that any voice can be given speakers.
  Tensor recording_weight_;   // [2, encoder_dim]: what a RecordingCondition adds to a speaker.
  Tensor rehearsed_speakers_;
  Decoder decoder_;
  Postnet postnet_;
  std::optional<Decoder> coarse_decoder_;
  Tensor mel_mean_;
  Tensor mel_deviation_;
};

}  // namespace tacodca::model
