#pragma once

#include <array>
#include <memory>
#include <optional>

#include "attention/mechanism.h"
#include "data/batch.h"
#include "models/architectures.h"
#include "models/tacotron2/lstm_weights.h"
#include "ops/linear_layer.h"

namespace tacodca::model {

/// The result of teacher forcing. Tensors with `rows` follow `layout`, whose sequences are the utterances.
struct Decoded {
  int r;
  ops::StepLayout layout;
  Tensor frames;       ///< [frames of all utterances, bands], normalised.
  Tensor stop_logits;  ///< [rows]
  Tensor alignments;   ///< [rows, most tokens]
};

/// The encoder's output as attention reads it, with the utterances in `order`.
attention::Memory make_memory(const Tensor& encoded, const ops::Ragged& text,
                              const std::vector<std::int64_t>& order);

/// Prenet, attention RNN, attention, decoder RNN, and the projections to r frames and a stop logit.
class Decoder {
 public:
  /// The projection has room for `max_r` frames; a smaller r uses the first of them.
  Decoder(ops::Parameters& parameters, const std::string& prefix, const config::ModelSettings& settings,
          int memory_dim, int bands, int max_r);

  /// Each step is given the last true frame of the step before.
  ///
  /// encoded: [text.rows(), memory_dim]; targets: [speech.rows(), bands], normalised. `to_force` is the
  /// batch, if its examples may force attention.
  Decoded teacher_force(const Tensor& encoded, const ops::Ragged& text, const Tensor& targets,
                        const ops::Ragged& speech, int r, const ops::Pass& pass,
                        data::Batch to_force = {}) const;

  const attention::Mechanism& attention() const { return *attention_; }
  /// For experiments: another formulation over the same weights.
  void replace_attention(std::shared_ptr<const attention::Mechanism> mechanism) {
    attention_ = std::move(mechanism);
  }

 private:
  friend class PackedDecoder;

  Decoder(ops::Parameters& parameters, const std::string& prefix, const config::ModelSettings& settings,
          const DecoderLayers& layers, int memory_dim, int bands, int max_r);

  /// The stop layer reads [hidden, whole projection]. This is the same layer as a weight on what the
  /// projection reads and a bias, so that the frames that r leaves out need not be computed.
  std::pair<Tensor, Tensor> folded_stop_layer() const;

  attention::AttentionOutputs attend(const Tensor& inputs, const attention::Memory& memory,
                                     const ops::StepLayout& layout, const ops::Pass& pass) const;
  /// Runs the decoder RNNs, and returns the projection's input.
  Tensor run_decoder_rnn(const attention::AttentionOutputs& attended, const ops::StepLayout& layout,
                         const ops::Pass& pass) const;

  int bands_;
  int memory_dim_;

  std::array<ops::Dropout, 2> prenet_dropout_;
  ops::Dropout frame_dropout_;
  ops::Dropout query_dropout_;
  ops::Dropout query_cell_dropout_;
  std::array<Tensor, 2> prenet_;
  std::array<Tensor, 2> prenet_bias_;  // Optional.
  LstmWeights attention_rnn_;
  std::shared_ptr<const attention::Mechanism> attention_;
  // If present, it comes before the decoder RNNs, and each of them is residual.
  std::optional<ops::LinearLayer> to_residual_;
  std::vector<LstmWeights> decoder_rnn_;
  std::vector<ops::Dropout> hidden_dropout_;
  Tensor projection_;
  Tensor projection_bias_;
  Tensor stop_;
  Tensor stop_bias_;
};

}  // namespace tacodca::model
