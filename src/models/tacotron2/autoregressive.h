#pragma once

#include "attention/steppers.h"
#include "models/attention_window.h"
#include "models/tacotron2/decoder.h"
#include "models/tacotron2/gpu_decoder.h"

namespace tacodca::model {

/// A copy of a decoder's weights, laid out for taking one step at a time.
class PackedDecoder {
 public:
  /// The context's precision is that of the RNNs.
  PackedDecoder(const Decoder& decoder, int r, const ops::ExecutionContext& context);

 private:
  friend class AutoregressiveDecoder;

  /// `stepwise` is the context for the layers that take one step at a time.
  PackedDecoder(const Decoder& decoder, const ops::ExecutionContext& stepwise,
                const GpuDecoder::Layer& output);

  static GpuDecoder::Layer output_layer(const Decoder& decoder, int r);
  static std::shared_ptr<GpuDecoder> gpu_decoder(const Decoder& decoder, int r,
                                                 const ops::ExecutionContext& context);

  int bands_;
  std::array<ops::Dropout, 2> prenet_dropout_;
  std::array<attention::LinearStepper, 2> prenet_;
  attention::LstmStepper attention_rnn_;
  std::shared_ptr<const attention::Mechanism> mechanism_;
  attention::Mechanism::Stepper attend_;
  std::optional<attention::LinearStepper> to_residual_;
  std::vector<attention::LstmStepper> decoder_rnn_;
  attention::LinearStepper output_;  // The frames, then the stop logit.
  std::shared_ptr<GpuDecoder> gpu_;  // Null unless fused kernels run on a GPU.
};

/// A decoder that is fed its own frames, one step at a time, for a batch that shrinks as utterances end.
class AutoregressiveDecoder {
 public:
  AutoregressiveDecoder(const PackedDecoder& decoder, AttentionWindow window, ops::Pass pass);

  /// One step's results, on the host, with a row for each of window().utterances(). The next step may
  /// overwrite them.
  struct Step {
    Tensor frames;  ///< [rows, r * bands], normalised.
    std::vector<float> stop_probabilities;
    Tensor alignments;  ///< [rows, tokens of the window]
  };
  Step advance();

  const AttentionWindow& window() const { return window_; }
  /// The frames since the attention of `row` last reached a new token.
  std::int64_t frames_at_rest(std::int64_t row) const {
    return progress_[window_.utterances()[row]].frames_since;
  }
  /// Moves the attention of `row` on by one token, before the next step.
  void move_on(std::int64_t row);
  /// Goes on with these rows only.
  void keep(const std::vector<std::int64_t>& rows);

  /// Calls function(utterance, step) for each row of the coming step, or on a GPU of the coming chunk.
  /// Dropout draws its masks through this.
  template <class Function>
  auto map_rows(const Function& function) const {
    std::vector<decltype(function(0, 0))> values;
    for (int ahead = 0; ahead < (in_chunks_ ? DecodedChunk::kSteps : 1); ++ahead) {
      for (const std::int64_t utterance : window_.utterances())
        values.push_back(function(utterance, step_ + ahead));
    }
    return values;
  }

 private:
  struct Progress {
    std::int64_t furthest_token = 0;
    std::int64_t frames_since = 0;
    bool moves_on = false;

    bool has_stalled() const { return frames_since >= 48; }
  };

  /// What step_alone() writes, so that a step makes no tensor. While they exist, `state_` points into them.
  struct Buffers {
    std::array<Tensor, 2> prenet;
    Tensor query_input, attended, features, output;
    attention::LstmRecord query;
    std::vector<attention::LstmRecord> hidden;
  };

  void allocate_buffers();
  /// Both give the output layer's result and the alignments, on the host.
  std::pair<Tensor, Tensor> step_alone();
  std::pair<Tensor, Tensor> step_in_chunk();
  bool chunks_match_single_steps() const;
  Tensor prenet_dropout(std::size_t layer, const Tensor& values) const;
  /// Slides the window, and does what move_on() asked for.
  void place_attention();
  void note_progress(const Step& step);

  const PackedDecoder& decoder_;
  AttentionWindow window_;
  ops::Pass pass_;
  std::int64_t step_ = 0;
  DecoderState state_;              // While `chunk_` is in use, this is the state from before it.
  std::vector<Progress> progress_;  // For each utterance, ended or not.
  std::optional<Buffers> buffers_;
  bool in_chunks_ = false;
  std::optional<DecodedChunk> chunk_;
  // The chunk's remaining steps were decoded with a window or dropout that no longer applies.
  bool chunk_is_outdated_ = false;
};

}  // namespace tacodca::model
