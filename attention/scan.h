#pragma once

// The recurrences of Tacotron2 over whole sequences whose inputs are known: teacher forcing.
// Tensors with `rows` follow a StepLayout. H is the LSTM's width. Products follow autocast.

#include "attention/dca/dca.h"
#include "ops/matmul.h"
#include "ops/step_layout.h"

namespace tacodca::attention {

/// What an LSTM is given from outside. Gates are ordered input, forget, candidate, output.
struct LstmFeed {
  Tensor gates;        ///< [rows, 4H]: the projected inputs, with the bias.
  Tensor hidden_mask;  ///< [rows, H] dropout, or undefined.
  Tensor cell_mask;
  bool disposable = false;  ///< The fused path may then work in the memory of `gates`, which is large.

  LstmFeed at_step(const StepLayout& layout, std::int64_t step) const;
  /// All steps at once, since slicing at each would make autograd fill a whole gradient for each.
  std::vector<LstmFeed> split(const StepLayout& layout) const;
};

struct LstmState {
  Tensor hidden;
  Tensor cell;
};

struct AttentionOutputs {
  Tensor queries;     ///< [rows, H]
  Tensor contexts;    ///< [rows, memory width]
  Tensor alignments;  ///< [rows, tokens]; zero on padding.
};

/// The rows of one step; undefined stays undefined.
Tensor step_rows(const Tensor& rows, const StepLayout& layout, std::int64_t step);

/// weight: [4H, H].  Returns the hidden states, [rows, H].
Tensor lstm_scan(const LstmFeed& feed, const Tensor& weight, const StepLayout& layout, Path path);

/// An LSTM that also reads the previous context, and whose hidden state is DCA's query.
///
/// weight: [4H, memory width + H].  The memory's rows are in layout.order().
AttentionOutputs attention_scan(const LstmFeed& feed, const Tensor& weight, const DcaWeights& dca,
                                const Memory& memory, const StepLayout& layout, Path path);

using AttentionScan = decltype(&attention_scan);

/// The reference LSTM's element-wise part, given the recurrent product.
LstmState lstm_cell(const LstmFeed& feed, const Tensor& product, const Tensor& previous_cell);

/// One step of the reference LSTM. `input` (optional) comes before the hidden state in `weight`'s columns.
LstmState lstm_step(const LstmFeed& feed, const Tensor& input, const LstmState& previous,
                    const Tensor& weight);

LstmState zero_state(const Tensor& weight, const StepLayout& layout);

/// The reference loop for any attention: attend(query, state) gives the next state, with a context and an
/// alignment.
template <class State, class Attend>
AttentionOutputs reference_scan(const LstmFeed& feed, const Tensor& weight, const StepLayout& layout,
                                State attention, const Attend& attend) {
  LstmState lstm = zero_state(weight, layout);
  std::vector<Tensor> queries;
  std::vector<Tensor> contexts;
  std::vector<Tensor> alignments;
  for (const LstmFeed& step : feed.split(layout)) {
    lstm = lstm_step(step, attention.context, lstm, weight);
    attention = attend(lstm.hidden, attention);
    queries.push_back(lstm.hidden);
    contexts.push_back(attention.context);
    alignments.push_back(attention.alignment);
  }
  return {at::cat(queries), at::cat(contexts), at::cat(alignments)};
}

}  // namespace tacodca::attention
