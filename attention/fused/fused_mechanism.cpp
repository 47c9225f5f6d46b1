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
  return [weights, attend = CpuAttention(weights, context)](const Tensor& query, const State& previous,
                                                            const Memory& memory) {
    const AttentionRecord record(weights, memory, previous, query.size(0));
    attend(record, query, 0, -1);
    State next{record.alignments(), record.contexts(), previous.carried};
    next.carried[0] = record.carried();
    return next;
  };
}

}  // namespace tacodca::attention
