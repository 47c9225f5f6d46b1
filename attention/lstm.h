#pragma once

// An LSTM or a GRU over whole sequences whose inputs are known, and its single step.
// Tensors with `rows` follow a StepLayout. H is the LSTM's width.

#include "ops/matmul.h"
#include "ops/step_layout.h"

namespace tacodca::attention {

using ops::StepLayout;

/// What an LSTM is given from outside. kernels::CellKind has the order of the gates.
struct LstmFeed {
  Tensor gates;        ///< [rows, 4H]: the projected inputs, with the bias, in FP32 or the context's 16 bits.
  Tensor hidden_mask;  ///< [rows, H] dropout, or undefined.
  Tensor cell_mask;
  bool disposable = false;  ///< The fused path may then work in the memory of `gates`, which is large.
  kernels::CellKind kind = kernels::CellKind::kLstm;

  LstmFeed at_step(const StepLayout& layout, std::int64_t step) const;
  /// at_step() for every step. With separate slices, autograd would fill a whole-size gradient for each.
  std::vector<LstmFeed> split(const StepLayout& layout) const;
};

struct LstmState {
  Tensor hidden;
  Tensor cell;
};

/// The rows of one step; undefined stays undefined.
Tensor step_rows(const Tensor& rows, const StepLayout& layout, std::int64_t step);

/// weight: [4H, H].  Returns the hidden states, [rows, H].
Tensor lstm_scan(const LstmFeed& feed, const Tensor& weight, const StepLayout& layout,
                 const ops::ExecutionContext& context);

/// Throws unless the shapes fit an LSTM whose `weight` reads `input_width` more values than its own state.
void check_lstm(const LstmFeed& feed, const Tensor& weight, std::int64_t input_width,
                const StepLayout& layout);

/// The reference LSTM's element-wise part, given the recurrent product.
LstmState lstm_cell(const LstmFeed& feed, const Tensor& product, const Tensor& previous_cell);

/// One step of the reference LSTM. `input` (optional) comes before the hidden state in `weight`'s columns.
LstmState lstm_step(const LstmFeed& feed, const Tensor& input, const LstmState& previous,
                    const Tensor& weight, const ops::ExecutionContext& context);

LstmState zero_state(const Tensor& weight, const StepLayout& layout);

}  // namespace tacodca::attention
