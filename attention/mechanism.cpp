#include "attention/mechanism.h"

#include "ops/device.h"

namespace tacodca::attention {

void check_memory(const Memory& memory, const StepLayout& layout) {
  TORCH_CHECK(memory.values.dim() == 3 && memory.values.size(0) == layout.sequences() &&
                  std::ssize(memory.lengths) == layout.sequences(),
              "a memory of ", memory.values.sizes(), " does not fit ", layout.sequences(), " sequences");
  for (const std::int64_t length : memory.lengths) {
    TORCH_CHECK(length >= 1 && length <= memory.values.size(1), "a length of ", length,
                " does not fit a memory of ", memory.values.sizes());
  }
}

Tensor Memory::padding(std::int64_t rows) const {
  return ops::upload(at::arange(values.size(1)) >= at::tensor(lengths).narrow(0, 0, rows).unsqueeze(1),
                     values.device());
}

State State::select_rows(const Tensor& index) const {
  State selected{alignment.index_select(0, index), context.index_select(0, index), carried};
  for (Tensor& tensor : selected.carried) tensor = tensor.index_select(0, index);
  return selected;
}

AttentionOutputs Mechanism::scan(const LstmFeed& feed, const Tensor& weight, const Memory& memory,
                                 const StepLayout& layout, const ops::ExecutionContext& context) const {
  check_memory(memory, layout);
  check_lstm(feed, weight, memory.values.size(2), layout);
  return context.fused() ? fused_scan(feed, weight, memory, layout, context)
                         : Mechanism::fused_scan(feed, weight, memory, layout, context);
}

AttentionOutputs Mechanism::fused_scan(const LstmFeed& feed, const Tensor& weight, const Memory& memory,
                                       const StepLayout& layout, const ops::ExecutionContext& context) const {
  LstmState lstm = zero_state(weight, layout);
  State state = initial(memory);
  std::vector<Tensor> queries, contexts, alignments;
  for (const LstmFeed& inputs : feed.split(layout)) {
    lstm = lstm_step(inputs, state.context, lstm, weight, context);
    state = step(lstm.hidden, state, memory);
    queries.push_back(lstm.hidden);
    contexts.push_back(state.context);
    alignments.push_back(state.alignment);
  }
  return {at::cat(queries), at::cat(contexts), at::cat(alignments)};
}

void Mechanism::move_on(const State& state, std::int64_t row, std::int64_t tokens) const {
  const Tensor weights = state.alignment[row].narrow(0, 0, tokens);
  const Tensor moved = at::constant_pad_nd(weights.slice(0, 0, -1), {1, 0});
  moved[-1] += weights[-1];
  weights.copy_(moved);
}

Mechanism::Stepper Mechanism::stepper(std::int64_t /*memory_width*/,
                                      const ops::ExecutionContext& /*context*/) const {
  return
      [this](const Tensor& query, State& state, const Memory& memory) { state = step(query, state, memory); };
}

}  // namespace tacodca::attention
