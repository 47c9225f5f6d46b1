#pragma once

#include <cmath>

#include "attention/lstm.h"
#include "ops/parameters.h"

namespace tacodca::model {

/// The weights of an LSTM or a GRU, split by when the operand is known: `input` multiplies a whole sequence
/// before the scan, and `recurrent` multiplies [what is fed back, hidden state] inside it. G is 4H, or a
/// GRU's 3H.
struct LstmWeights {
  kernels::CellKind kind;
  Tensor input;      ///< [G, inputs]
  Tensor recurrent;  ///< [G, fed back + H]
  Tensor bias;       ///< [4H]

  LstmWeights(ops::Parameters& parameters, const std::string& name, int inputs, int fed_back, int width,
              kernels::CellKind cell = kernels::CellKind::kLstm)
      : kind(cell),
        input(
            parameters.uniform(name + ".input", {(is_gru() ? 3 : 4) * width, inputs}, 1 / std::sqrt(width))),
        recurrent(
            parameters.uniform(name + ".recurrent", {input.size(0), fed_back + width}, 1 / std::sqrt(width))),
        bias(parameters.weight(name + ".bias", at::zeros({4 * width}))) {}

  bool is_gru() const { return kind == kernels::CellKind::kGru; }
  std::int64_t width() const { return bias.size(0) / 4; }

  /// The weights for the four gates of kernels::CellKind: [4H, ...].
  Tensor input_gates() const { return is_gru() ? at::constant_pad_nd(input, {0, 0, 0, width()}) : input; }
  Tensor recurrent_gates() const {
    if (!is_gru()) return recurrent;
    const std::int64_t fed_back = recurrent.size(1) - width();
    const Tensor candidate = recurrent.narrow(0, 2 * width(), width());
    const Tensor from_hidden = at::constant_pad_nd(candidate.narrow(1, fed_back, width()), {fed_back, 0});
    return at::cat({recurrent.narrow(0, 0, 2 * width()), candidate - from_hidden, from_hidden});
  }

  attention::LstmFeed feed(const Tensor& sequence, const ops::ExecutionContext& context,
                           Tensor hidden_mask = {}, Tensor cell_mask = {}) const {
    return {ops::linear(sequence, input_gates(), context, bias, context.saved_type()), std::move(hidden_mask),
            std::move(cell_mask),
            /*disposable=*/true, kind};
  }
  /// Both weights side by side, for taking one step at a time: [4H, inputs + fed back + H].
  Tensor joined() const { return at::cat({input_gates(), recurrent_gates()}, 1); }
};

}  // namespace tacodca::model
