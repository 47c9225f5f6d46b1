#include "attention/fused/attention_record.h"

#include "backend/block_executor.h"
#include "backend/kernels/attention_step.h"
#include "ops/device.h"

namespace tacodca::attention {

AttentionRecord::AttentionRecord(const KernelWeights& weights, const Memory& memory, const State& initial,
                                 std::int64_t rows)
    : weights_(weights),
      memory_(memory),
      lengths_(ops::upload(memory.lengths, memory.values.device())),
      keys_(memory.values.new_empty({rows, weights.model.width})),
      carried_(keys_.new_full({rows, initial.carried[0].size(1)}, weights.carried_padding)),
      alignments_(keys_.new_zeros({rows, memory.values.size(1)})),
      contexts_(keys_.new_empty({rows, weights.model.memory_width})) {
  const auto tokens = static_cast<int>(memory.values.size(1));
  std::int64_t weight_floats = 0;
  for (const Tensor& weight : weights.others) weight_floats += weight.numel();
  plan_ = {
      .model = weights.model,
      .tokens = tokens,
      .carried_width = static_cast<int>(carried_.size(1)),
      .output_width = weights.output.defined() ? static_cast<int>(weights.output.size(0)) : 0,
      .weight_floats = static_cast<int>(weight_floats),
      .lengths = lengths_.const_data_ptr<std::int64_t>(),
      .first_row = {tokens, floats(memory.values), floats(memory_keys(initial)),
                    kernels::padded_tokens(tokens), floats(initial.carried[0]), floats(initial.alignment),
                    floats(keys_), floats(carried_), floats(alignments_), floats(contexts_)}};
}

const kernels::AttentionPlan& AttentionRecord::plan_for_gpu() {
  plan_.scratch_floats = kernels::scratch_floats(plan_.model, plan_.tokens);
  if (kernels::kReductionFloats + plan_.scratch_floats > ops::accelerator(keys_.device()).shared_floats())
    scratch_ = keys_.new_empty({memory_.values.size(0), plan_.scratch_floats});
  plan_.scratch = floats(scratch_);
  return plan_;
}

void AttentionRecord::begin_backward(const Tensor& d_contexts, const Tensor& d_alignments) {
  const std::int64_t sequences = memory_.values.size(0);
  memory_transpose_ = tokens_last(memory_.values);
  d_carried_ = keys_.new_zeros({sequences, plan_.carried_width});
  d_carried_alignment_ = keys_.new_zeros({sequences, plan_.tokens});
  d_keys_ = at::empty_like(keys_);
  if (weights_.output.defined()) d_outputs_ = keys_.new_empty({keys_.size(0), plan_.output_width});
  if (plan_.first_row.memory_keys != nullptr)
    d_memory_keys_ = keys_.new_zeros({sequences, plan_.model.width, plan_.first_row.memory_stride});
  d_others_ = keys_.new_zeros({sequences, plan_.weight_floats});
  plan_.d_contexts = floats(d_contexts);
  plan_.d_first_row = {floats(memory_transpose_),
                       nullptr,
                       floats(d_alignments),
                       floats(d_carried_),
                       floats(d_carried_alignment_),
                       floats(d_keys_),
                       floats(d_outputs_),
                       floats(d_memory_keys_),
                       floats(d_others_)};
}

std::vector<Tensor> AttentionRecord::gradients(const Tensor& queries,
                                               const ops::ExecutionContext& context) const {
  std::vector<Tensor> all{ops::matmul(d_keys_.t(), queries, context.fp32())};
  if (weights_.query_bias.defined()) all.push_back(d_keys_.sum(0));
  if (d_outputs_.defined()) all.push_back(ops::matmul(d_outputs_.t(), keys_, context.fp32()));
  if (d_memory_keys_.defined()) all.push_back(d_memory_keys_);
  std::int64_t first = 0;
  for (const Tensor& weight : weights_.others) {
    all.push_back(d_others_.narrow(1, first, weight.numel()).sum(0).view(weight.sizes()));
    first += weight.numel();
  }
  return all;
}

}  // namespace tacodca::attention
