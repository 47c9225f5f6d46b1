#pragma once

#include <cmath>

#include "attention/lstm.h"
#include "ops/parameters.h"

namespace tacodca::model {

/// Split by when the operand is known: `input` multiplies a whole sequence before the scan, and `recurrent`
/// multiplies [what is fed back, hidden state] inside it.
struct LstmWeights {
  Tensor input;      ///< [4H, inputs]
  Tensor recurrent;  ///< [4H, fed back + H]
  Tensor bias;       ///< [4H]

  LstmWeights(ops::Parameters& parameters, const std::string& name, int inputs, int fed_back, int width)
      : input(parameters.uniform(name + ".input", {4 * width, inputs}, 1 / std::sqrt(width))),
        recurrent(
            parameters.uniform(name + ".recurrent", {4 * width, fed_back + width}, 1 / std::sqrt(width))),
        bias(parameters.weight(name + ".bias", at::zeros({4 * width}))) {}

  std::int64_t width() const { return bias.size(0) / 4; }
  attention::LstmFeed feed(const Tensor& sequence, const ops::ExecutionContext& context,
                           Tensor hidden_mask = {}, Tensor cell_mask = {}) const {
    return {ops::linear(sequence, input, context, bias), std::move(hidden_mask), std::move(cell_mask),
            /*disposable=*/true};
  }
  /// For one step at a time: [4H, inputs + fed back + H].
  Tensor joined() const { return at::cat({input, recurrent}, 1); }
};

}  // namespace tacodca::model
