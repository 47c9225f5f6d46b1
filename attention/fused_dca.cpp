#include "attention/fused_dca.h"

#include "attention/kernels/dca_step.h"
#include "attention/scan.h"

namespace tacodca::attention {
namespace {

/// Calls kernel(row, arguments, scratch) for the rows of `record`.
template <class Kernel>
void for_each_row(const kernels::DcaModel& model, const Memory& memory, const DcaState& previous,
                  const DcaRecord& record, const Kernel& kernel) {
  const Rows values(memory.values), previous_log(previous.log_alignment),
      previous_alignment(previous.alignment);
  const Rows keys(record.keys), log(record.state.log_alignment), alignment(record.state.alignment);
  const Rows context(record.state.context);
  const std::int64_t cost = 64 * memory.values.size(1) * model.width;
  for_each_piece(record.keys.size(0), cost, [&](std::int64_t row) {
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

DcaWeights contiguous(const DcaWeights& weights) {
  const auto plain = [](const Tensor& tensor) { return tensor.detach().contiguous(); };
  return {
      plain(weights.query), plain(weights.query_bias), plain(weights.filter), plain(weights.static_filters),
      plain(weights.mix),   plain(weights.mix_bias),   plain(weights.energy), weights.prior};
}

Tensor zeros_per_sequence(const Tensor& weight, const StepLayout& layout) {
  return at::zeros({layout.sequences(), weight.numel()}, at::kFloat);
}

}  // namespace

DcaRecord DcaRecord::at_step(const StepLayout& layout, std::int64_t step) const {
  return {step_rows(keys, layout, step),
          {step_rows(state.log_alignment, layout, step), step_rows(state.alignment, layout, step),
           step_rows(state.context, layout, step)}};
}

FusedDca::FusedDca(const DcaWeights& weights, std::int64_t memory_width)
    : weights_(contiguous(weights)),
      query_(weights_.query.t(), {}),
      filter_transpose_(weights_.filter.t().contiguous()),
      model_{.width = static_cast<int>(weights.query.size(0)),
             .static_count = static_cast<int>(weights.static_filters.size(0)),
             .dynamic_count = static_cast<int>(weights.mix.size(1) - weights.static_filters.size(0)),
             .filter_length = static_cast<int>(weights.static_filters.size(1)),
             .prior_length = static_cast<int>(weights.prior.log_taps.size()),
             .memory_width = static_cast<int>(memory_width),
             .log_floor = weights.prior.log_floor,
             .log_taps = weights_.prior.log_taps.data(),
             .query_bias = weights_.query_bias.const_data_ptr<float>(),
             .filter = weights_.filter.const_data_ptr<float>(),
             .filter_transpose = filter_transpose_.const_data_ptr<float>(),
             .static_filters = weights_.static_filters.const_data_ptr<float>(),
             .mix = weights_.mix.const_data_ptr<float>(),
             .mix_bias = weights_.mix_bias.const_data_ptr<float>(),
             .energy = weights_.energy.const_data_ptr<float>()} {
  const std::int64_t width = model_.width;
  TORCH_CHECK(
      model_.filter_length % 2 == 1 && model_.prior_length > 0 && weights.mix.size(0) == width &&
          weights.filter.sizes() == at::IntArrayRef({model_.dynamic_count * model_.filter_length, width}) &&
          weights.query_bias.numel() == width && weights.mix_bias.numel() == width &&
          weights.energy.numel() == width,
      "DCA weights do not fit together: filter ", weights.filter.sizes(), ", static_filters ",
      weights.static_filters.sizes(), ", mix ", weights.mix.sizes(), ", query ", weights.query.sizes());
}

DcaRecord FusedDca::allocate(std::int64_t rows, std::int64_t tokens) const {
  return {at::empty({rows, model_.width}, at::kFloat),
          {at::full({rows, tokens}, kernels::kNoMass, at::kFloat), at::zeros({rows, tokens}, at::kFloat),
           at::empty({rows, model_.memory_width}, at::kFloat)}};
}

void FusedDca::step(const Tensor& query, const DcaState& previous, const Memory& memory,
                    const DcaRecord& next) const {
  query_.multiply(query, next.keys);
  for_each_row(model_, memory, previous, next, [&](std::int64_t, const kernels::DcaRow& row, float* scratch) {
    kernels::cpu_kernels().dca_forward(model_, row, scratch);
  });
}

FusedDcaBackward::FusedDcaBackward(const FusedDca& dca, const Memory& memory, const StepLayout& layout)
    : dca_(dca),
      memory_(memory),
      layout_(layout),
      query_(dca.weights().query, {}),
      first_(initial_dca_state(memory)),
      d_log_alignment_(at::zeros_like(first_.alignment)),
      d_keys_(at::empty({layout.rows(), dca.model().width}, at::kFloat)),
      d_dynamic_filters_(at::empty({layout.rows(), dca.weights().filter.size(0)}, at::kFloat)),
      d_static_filters_(zeros_per_sequence(dca.weights().static_filters, layout)),
      d_mix_(zeros_per_sequence(dca.weights().mix, layout)),
      d_mix_bias_(zeros_per_sequence(dca.weights().mix_bias, layout)),
      d_energy_(zeros_per_sequence(dca.weights().energy, layout)) {
  const auto tokens = static_cast<int>(memory.values.size(1));
  memory_transpose_ =
      at::constant_pad_nd(memory.values.transpose(1, 2), {0, kernels::padded_tokens(tokens) - tokens})
          .contiguous();
}

void FusedDcaBackward::step(std::int64_t step, const DcaRecord& record, const Tensor& d_context,
                            const Tensor& d_alignment, const Tensor& d_query) {
  const Tensor d_keys = step_rows(d_keys_, layout_, step);
  const Rows transpose(memory_transpose_), context(d_context), alignment(d_alignment),
      carried(d_log_alignment_);
  const Rows keys(d_keys), dynamic_filters(step_rows(d_dynamic_filters_, layout_, step));
  const Rows static_filters(d_static_filters_), mix(d_mix_), mix_bias(d_mix_bias_), energy(d_energy_);
  const std::int64_t memory_stride = memory_transpose_.size(2);
  for_each_row(dca_.model(), memory_, step == 0 ? first_ : record.at_step(layout_, step - 1).state,
               record.at_step(layout_, step),
               [&](std::int64_t i, const kernels::DcaRow& row, float* scratch) {
                 kernels::cpu_kernels().dca_backward(
                     dca_.model(), row,
                     {transpose[i], memory_stride, context[i], alignment[i], carried[i], keys[i],
                      dynamic_filters[i], static_filters[i], mix[i], mix_bias[i], energy[i]},
                     scratch);
               });
  query_.multiply(d_keys, d_query, {}, /*accumulate=*/true);
}

std::vector<Tensor> FusedDcaBackward::d_weights(const DcaRecord& record, const Tensor& queries) const {
  return {multiply(d_keys_.t(), queries, {}),
          d_keys_.sum(0),
          multiply(d_dynamic_filters_.t(), record.keys, {}),
          d_static_filters_.sum(0).view_as(dca_.weights().static_filters),
          d_mix_.sum(0).view_as(dca_.weights().mix),
          d_mix_bias_.sum(0),
          d_energy_.sum(0)};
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
