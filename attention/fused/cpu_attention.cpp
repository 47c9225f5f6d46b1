#include "attention/fused/cpu_attention.h"

#include "backend/kernels/attention_step.h"

namespace tacodca::attention {
namespace {

/// Calls kernel(sequence, arguments, scratch) for the rows of one step.
template <class Kernel>
void for_each_row(const kernels::AttentionPlan& plan, std::int64_t rows, std::int64_t first_row,
                  std::int64_t previous_row, const Kernel& kernel) {
  ops::parallel_for_each(rows, 64 * std::int64_t{plan.tokens} * plan.model.width, [&](std::int64_t sequence) {
    const kernels::AttentionRow row =
        plan.row_of(sequence, first_row + sequence, previous_row < 0 ? -1 : previous_row + sequence);
    thread_local std::vector<float> scratch;
    const auto needed = static_cast<std::size_t>(kernels::scratch_floats(plan.model, row.tokens));
    if (scratch.size() < needed) scratch.resize(needed);
    kernel(sequence, row, scratch.data());
  });
}

}  // namespace

void CpuAttention::operator()(const kernels::AttentionPlan& plan, std::int64_t rows, ops::Rows queries,
                              std::int64_t first_row, std::int64_t previous_row) const {
  const ops::Rows keys(plan.first_row.key, plan.model.width);
  query_.multiply(rows, queries, keys.from(first_row), /*bias=*/nullptr, /*accumulate=*/false);
  for_each_row(plan, rows, first_row, previous_row,
               [&](std::int64_t, const kernels::AttentionRow& row, float* scratch) {
                 cpu_->attention_forward(plan.model, row, scratch);
               });
}

void CpuAttentionBackward::operator()(const AttentionRecord& record, const Tensor& d_query,
                                      std::int64_t first_row, std::int64_t previous_row) const {
  const kernels::AttentionPlan& plan = record.plan();
  for_each_row(plan, d_query.size(0), first_row, previous_row,
               [&](std::int64_t sequence, const kernels::AttentionRow& row, float* scratch) {
                 cpu_->attention_backward(plan.model, row, plan.gradients_of(sequence, first_row + sequence),
                                          scratch);
               });
  query_.multiply(record.d_keys().narrow(0, first_row, d_query.size(0)), d_query, {}, /*accumulate=*/true);
}

}  // namespace tacodca::attention
