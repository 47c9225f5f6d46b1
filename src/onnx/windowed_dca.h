#pragma once

#include "config/recipe.h"
#include "onnx/layers.h"

namespace tacodca::onnx {

/// attention::Dca over a model::AttentionWindow. It is made before its loop begins, and used in the body.
class WindowedDca {
 public:
  /// memory: [tokens, encoder_dim]
  WindowedDca(Loop& loop, const Value& memory, const config::ModelSettings& settings, Weights& weights);

  /// query: [1, attention_rnn_dim].  Returns the context, [1, encoder_dim].
  Value step(const Value& query);

  /// After a step: the strongest token of the text, and the weight of every token.
  Value peak() const { return first_token_ + peak_; }
  Value alignment() const;

  /// Slides the window for the next step. With `moves_on`, attention also moves on by one token.
  void follow(const Value& moves_on);

 private:
  const config::ModelSettings& settings_;
  Weights& weights_;
  Value memory_;
  Value tokens_;
  Value width_;          // The window's tokens.
  Value prior_sources_;  // [prior_length, width]: where in the padded alignment each tap reads.
  Value& first_token_;
  Value& log_alignment_;  // [width]
  Value alignment_;
  Value peak_;  // Within the window.
};

}  // namespace tacodca::onnx
