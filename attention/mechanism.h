#pragma once

// What a decoder asks of an attention mechanism. H is the width of the LSTM whose state is the query.

#include <functional>
#include <vector>

#include "attention/lstm.h"

namespace tacodca::attention {

/// What is attended to. Values beyond a row's length must be finite, and have no effect.
struct Memory {
  Tensor values;  ///< [batch, tokens, width]
  std::vector<std::int64_t> lengths;

  /// True beyond the lengths of the first `rows`: [rows, tokens].
  Tensor padding(std::int64_t rows) const;
};

/// Each tensor has a row for each sequence.
struct State {
  Tensor alignment;             ///< [batch, tokens]
  Tensor context;               ///< [batch, memory width]
  std::vector<Tensor> carried;  ///< Whatever else the mechanism takes from step to step.

  State select_rows(const Tensor& index) const;
};

struct AttentionOutputs {
  Tensor queries;     ///< [rows, H]
  Tensor contexts;    ///< [rows, memory width]
  Tensor alignments;  ///< [rows, tokens]; zero on padding.
};

/// A mechanism with its weights. `initial` and `step` are all that a new one needs, and are its
/// specification. They compute in FP32 whatever the precision.
class Mechanism {
 public:
  virtual ~Mechanism() = default;

  virtual State initial(const Memory& memory) const = 0;
  /// query: [rows, H], for the first `rows` of the batch.
  virtual State step(const Tensor& query, const State& previous, const Memory& memory) const = 0;

  /// Teacher forcing: an LSTM that also reads the previous context, and whose hidden state is the query.
  ///
  /// weight: [4H, memory width + H].  The memory's rows are in layout.order().
  AttentionOutputs scan(const LstmFeed& feed, const Tensor& weight, const Memory& memory,
                        const StepLayout& layout, const ops::ExecutionContext& context) const;
  virtual bool has_fused_scan() const { return false; }

  /// Free running: `step` without gradients, with the weights laid out once. It must not outlive this.
  using Stepper = std::function<State(const Tensor& query, const State& previous, const Memory& memory)>;
  virtual Stepper stepper(std::int64_t memory_width, const ops::ExecutionContext& context) const;

  /// Whether its weight stays near its peak, so that a window of the text will do.
  virtual bool has_window() const { return false; }
  /// The window of `row`, which is `tokens` long, has moved on by `shift` tokens.
  virtual void shift_window(const State& /*state*/, std::int64_t /*row*/, std::int64_t /*tokens*/,
                            std::int64_t /*shift*/) const {}
  /// Moves the attention of `row`, whose text is `tokens` long, on by one token.
  virtual void move_on(const State& state, std::int64_t row, std::int64_t tokens) const;

 protected:
  /// Override it together with has_fused_scan(). By default it is the loop over `step`.
  virtual AttentionOutputs fused_scan(const LstmFeed& feed, const Tensor& weight, const Memory& memory,
                                      const StepLayout& layout, const ops::ExecutionContext& context) const;
};

/// The loop of Mechanism::scan: attend(query, state) gives the next state, with a context and an alignment.
template <class AnyState, class Attend>
AttentionOutputs scan_steps(const LstmFeed& feed, const Tensor& weight, const StepLayout& layout,
                            const ops::ExecutionContext& context, AnyState attention, const Attend& attend) {
  LstmState lstm = zero_state(weight, layout);
  std::vector<Tensor> queries;
  std::vector<Tensor> contexts;
  std::vector<Tensor> alignments;
  for (const LstmFeed& step : feed.split(layout)) {
    lstm = lstm_step(step, attention.context, lstm, weight, context);
    attention = attend(lstm.hidden, attention);
    queries.push_back(lstm.hidden);
    contexts.push_back(attention.context);
    alignments.push_back(attention.alignment);
  }
  return {at::cat(queries), at::cat(contexts), at::cat(alignments)};
}

}  // namespace tacodca::attention
