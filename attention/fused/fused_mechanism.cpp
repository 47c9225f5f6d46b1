#include "attention/fused/fused_mechanism.h"

#include "attention/fused/cpu_attention.h"
#include "attention/fused/fused_scan.h"

namespace tacodca::attention {

Tensor tokens_last(const Tensor& memory) {
  const auto tokens = static_cast<int>(memory.size(1));
  return at::constant_pad_nd(memory.transpose(1, 2), {0, kernels::padded_tokens(tokens) - tokens})
      .contiguous();
}

AttentionOutputs FusedMechanism::fused_scan(const LstmFeed& feed, const Tensor& weight, const Memory& memory,
                                            const StepLayout& layout,
                                            const ops::ExecutionContext& context) const {
  return fused_attention_scan(feed, weight, kernel_weights(static_cast<int>(memory.values.size(2))),
                              initial(memory), memory, layout, context);
}

Mechanism::Stepper FusedMechanism::stepper(std::int64_t memory_width,
                                           const ops::ExecutionContext& context) const {
  if (!context.fused()) return Mechanism::stepper(memory_width, context);
  const KernelWeights weights = kernel_weights(static_cast<int>(memory_width));
  return [weights, attend = CpuAttention(weights, context)](const Tensor& query, State& state,
                                                            const Memory& memory) {
    // The kernels read the state that they replace, so it is copied aside. The keys go after it.
    thread_local std::vector<float> previous;
    const std::int64_t carried = state.carried[0].numel(), weighted = state.alignment.numel();
    previous.resize(carried + weighted + query.size(0) * weights.model.width);
    std::copy_n(floats(state.carried[0]), carried, previous.data());
    std::copy_n(floats(state.alignment), weighted, previous.data() + carried);
    const auto tokens = static_cast<int>(memory.values.size(1));
    attend({.model = weights.model,
            .tokens = tokens,
            .carried_width = static_cast<int>(state.carried[0].size(1)),
            .lengths = memory.lengths.data(),
            .first_row = {tokens, floats(memory.values), floats(memory_keys(state)),
                          kernels::padded_tokens(tokens), previous.data(), previous.data() + carried,
                          previous.data() + carried + weighted, floats(state.carried[0]),
                          floats(state.alignment), floats(state.context)}},
           query.size(0), ops::Rows(query), /*first_row=*/0, /*previous_row=*/-1);
  };
}

}  // namespace tacodca::attention
