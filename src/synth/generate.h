#pragma once

#include <vector>

#include "attention/metrics.h"
#include "models/tacotron2/autoregressive.h"
#include "models/voice.h"
#include "tacodca/synth.h"

namespace tacodca::synth {

struct Generated {
  audio::Spectrogram mel;  ///< In the preset's own units.
  attention::Alignment alignment;
  bool stopped = false;  ///< Otherwise it was cut off at the length limit.
  attention::ReadingErrors errors;
  bool stalled = false;                   ///< It rested too long, and had to be moved on or ended.
  std::vector<AttentionWeight> weights;   ///< The alignment with its faint weights too, for arrays.
  std::vector<float> stop_probabilities;  ///< One for each step.

  bool stopped_unaided() const { return stopped && !stalled; }
  bool is_faultless() const { return stopped_unaided() && errors.skips + errors.repeats == 0; }
};

/// Tokens to mels, free-running. The voice must outlive it, and not be trained meanwhile.
class Generator {
 public:
  /// It runs on the voice's device and the context's kernels, in the precision that `options.weights` asks
  /// for.
  explicit Generator(const model::Voice& voice, GenerateOptions options = {},
                     const ops::ExecutionContext& context = {});

  /// Reads only the examples' tokens, conditioning and dropout seeds. Each result is, but for rounding, what
  /// it would be alone.
  std::vector<Generated> operator()(data::Batch batch) const;

  const model::Voice& voice() const { return voice_; }
  bool uses_integers() const { return context_.integers != ops::Integers::kNone; }

 private:
  friend class Decoding;
  friend class StreamingPostnet;

  ops::Pass make_pass(data::Batch batch) const;
  /// Runs the encoder, and returns the decoder before its first step.
  model::AutoregressiveDecoder encode(data::Batch batch) const;
  /// The most decoder steps for a text. By default that is three times the speaker's pace and a second more,
  /// but always under 40 frames a token.
  std::int64_t step_limit(const data::Example& example) const;

  const model::Voice& voice_;
  GenerateOptions options_;
  std::shared_ptr<ops::PackedWeights> packed_;
  ops::ExecutionContext context_;  // For the encoder and the postnet. The decoder has its own.
  model::PackedDecoder decoder_;
};

}  // namespace tacodca::synth
