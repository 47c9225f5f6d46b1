#include "attention/fused/fused_dca.h"

#include "attention/lstm.h"
#include "backend/kernels/dca_step.h"

namespace tacodca::attention {
namespace {

/// Calls kernel(row, arguments, scratch) for the rows of `record`.
template <class Kernel>
void for_each_row(const kernels::DcaModel& model, const Memory& memory, const DcaState& previous,
                  const DcaRecord& record, const Kernel& kernel) {
  const ops::Rows values(memory.values), previous_log(previous.log_alignment),
      previous_alignment(previous.alignment);
  const ops::Rows keys(record.keys), log(record.state.log_alignment), alignment(record.state.alignment);
  const ops::Rows context(record.state.context);
  const std::int64_t cost = 64 * memory.values.size(1) * model.width;
  ops::parallel_for_each(record.keys.size(0), cost, [&](std::int64_t row) {
    const auto tokens = static_cast<int>(memory.lengths[row]);
    thread_local std::vector<float> scratch;
    const auto needed = static_cast<std::size_t>(kernels::DcaScratch(model, tokens).size);
    if (scratch.size() < needed) scratch.resize(needed);
    kernel(row,
           kernels::DcaRow{tokens, values[row], previous_log[row], previous_alignment[row], keys[row],
                           log[row], alignment[row], context[row]},
           scratch.data());
  });
}

}  // namespace

void FusedDca::step(const Tensor& query, const DcaState& previous, const Memory& memory,
                    const DcaRecord& next) const {
  query_.multiply(query, next.keys);
  for_each_row(model(), memory, previous, next,
               [&](std::int64_t, const kernels::DcaRow& row, float* scratch) {
                 context_.cpu->dca_forward(model(), row, scratch);
               });
}

FusedDcaBackward::FusedDcaBackward(const FusedDca& dca, const Memory& memory, const StepLayout& layout)
    : dca_(dca),
      memory_(memory),
      layout_(layout),
      query_(dca.weights().query, dca.context()),
      first_(initial_dca_state(memory)),
      buffers_(dca.weights(), memory, layout) {}

void FusedDcaBackward::step(std::int64_t step, const DcaRecord& record, const Tensor& d_context,
                            const Tensor& d_alignment, const Tensor& d_query) {
  const Tensor d_keys = step_rows(buffers_.d_keys, layout_, step);
  const ops::Rows transpose(buffers_.memory_transpose), context(d_context), alignment(d_alignment),
      carried(buffers_.d_log_alignment);
  const ops::Rows keys(d_keys), dynamic_filters(step_rows(buffers_.d_dynamic_filters, layout_, step));
  const ops::Rows static_filters(buffers_.d_static_filters), mix(buffers_.d_mix),
      mix_bias(buffers_.d_mix_bias), energy(buffers_.d_energy);
  const std::int64_t memory_stride = buffers_.memory_transpose.size(2);
  for_each_row(dca_.model(), memory_, step == 0 ? first_ : record.at_step(layout_, step - 1).state,
               record.at_step(layout_, step),
               [&](std::int64_t i, const kernels::DcaRow& row, float* scratch) {
                 dca_.context().cpu->dca_backward(
                     dca_.model(), row,
                     {transpose[i], memory_stride, context[i], alignment[i], carried[i], keys[i],
                      dynamic_filters[i], static_filters[i], mix[i], mix_bias[i], energy[i]},
                     scratch);
               });
  query_.multiply(d_keys, d_query, {}, /*accumulate=*/true);
}

Tensor FusedDcaBackward::d_memory(const DcaRecord& record, const Tensor& d_contexts) const {
  Tensor gradient = at::empty_like(memory_.values);
  for (std::int64_t rank = 0; rank < layout_.sequences(); ++rank) {
    std::vector<std::int64_t> rows(layout_.length(layout_.order()[rank]));
    for (std::int64_t step = 0; step < std::ssize(rows); ++step) rows[step] = layout_.first_row(step) + rank;
    const Tensor index = at::tensor(rows);
    Tensor out = gradient[rank];
    at::mm_out(out, record.state.alignment.index_select(0, index).t(), d_contexts.index_select(0, index));
  }
  return gradient;
}

}  // namespace tacodca::attention
