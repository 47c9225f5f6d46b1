#pragma once

// One step of any fused mechanism on the CPU, forward and backward. Always FP32, whatever autocast says.
// The step's rows begin at `first_row` of the record, and those of the step before at `previous_row`, which
// is negative for the initial state.

#include "attention/fused/attention_record.h"
#include "ops/packed_matrix.h"

namespace tacodca::attention {

class CpuAttention {
 public:
  CpuAttention(const KernelWeights& weights, const ops::ExecutionContext& context)
      : cpu_(context.cpu), query_(weights.query.detach().t(), context.fp32()) {}

  void operator()(const kernels::AttentionPlan& plan, std::int64_t rows, ops::Rows queries,
                  std::int64_t first_row, std::int64_t previous_row) const;

 private:
  const kernels::CpuKernels* cpu_;
  ops::PackedMatrix query_;
};

class CpuAttentionBackward {
 public:
  CpuAttentionBackward(const KernelWeights& weights, const ops::ExecutionContext& context)
      : cpu_(context.cpu), query_(weights.query.detach(), context.fp32()) {}

  /// Adds the gradient of the step's queries to `d_query`.
  void operator()(const AttentionRecord& record, const Tensor& d_query, std::int64_t first_row,
                  std::int64_t previous_row) const;

 private:
  const kernels::CpuKernels* cpu_;
  ops::PackedMatrix query_;
};

}  // namespace tacodca::attention
