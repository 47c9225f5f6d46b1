#pragma once

// What a decoder asks of an attention mechanism. H is the width of the LSTM whose state is the query.

#include <functional>
#include <vector>

#include "attention/lstm.h"
#include "tacodca/attention.h"

namespace tacodca::attention {

/// Throws unless the memory has a row, and a length that fits, for each sequence.
void check_memory(const Memory& memory, const StepLayout& layout);

/// What attention passes from one step to the next. Each tensor has a row for each sequence.
struct State {
  Tensor alignment;             ///< [batch, tokens]
  Tensor context;               ///< [batch, memory width]
  std::vector<Tensor> carried;  ///< Whatever else the mechanism takes from step to step.

  State select_rows(const Tensor& index) const;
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
  /// weight: [4H, memory width + H].  The memory's rows are in layout.order(). The outputs are not
  /// padded: each is [layout.rows(), its width].
  AttentionOutputs scan(const LstmFeed& feed, const Tensor& weight, const Memory& memory,
                        const StepLayout& layout, const ops::ExecutionContext& context) const;
  virtual bool has_fused_scan() const { return false; }

  /// For autoregressive decoding: `step` without gradients, with the weights packed once. It may overwrite
  /// the state's tensors, so they must be contiguous and its own. A Stepper must not outlive its mechanism.
  using Stepper = std::function<void(const Tensor& query, State& state, const Memory& memory)>;
  virtual Stepper stepper(std::int64_t memory_width, const ops::ExecutionContext& context) const;

  /// Whether the alignment stays near its peak, so that synthesis need show it only a window of a long text.
  virtual bool has_window() const { return false; }
  /// Updates `state` after the window of `row`, which is `tokens` long, has moved on by `shift` tokens.
  virtual void shift_window(const State& /*state*/, std::int64_t /*row*/, std::int64_t /*tokens*/,
                            std::int64_t /*shift*/) const {}
  /// Moves the attention of `row`, whose text is `tokens` long, on by one token.
  virtual void move_on(const State& state, std::int64_t row, std::int64_t tokens) const;

 protected:
  /// Override it together with has_fused_scan(). By default it is the loop over `step`.
  virtual AttentionOutputs fused_scan(const LstmFeed& feed, const Tensor& weight, const Memory& memory,
                                      const StepLayout& layout, const ops::ExecutionContext& context) const;
};

}  // namespace tacodca::attention
