#include "attention/fused/dca_buffers.h"

#include "attention/lstm.h"
#include "ops/device.h"

namespace tacodca::attention {
namespace {

DcaWeights contiguous(const DcaWeights& weights) {
  const auto plain = [](const Tensor& tensor) { return tensor.detach().contiguous(); };
  return {
      plain(weights.query), plain(weights.query_bias), plain(weights.filter), plain(weights.static_filters),
      plain(weights.mix),   plain(weights.mix_bias),   plain(weights.energy), weights.prior};
}

Tensor zeros_per_sequence(const Tensor& weight, const StepLayout& layout) {
  std::vector<std::int64_t> shape = weight.sizes().vec();
  shape.insert(shape.begin(), layout.sequences());
  return weight.new_zeros(shape);
}

Tensor padded_transpose(const Tensor& memory) {
  const auto tokens = static_cast<int>(memory.size(1));
  return at::constant_pad_nd(memory.transpose(1, 2), {0, kernels::padded_tokens(tokens) - tokens})
      .contiguous();
}

}  // namespace

DcaRecord DcaRecord::at_step(const StepLayout& layout, std::int64_t step) const {
  return {step_rows(keys, layout, step),
          {step_rows(state.log_alignment, layout, step), step_rows(state.alignment, layout, step),
           step_rows(state.context, layout, step)}};
}

DcaOperands::DcaOperands(const DcaWeights& weights, std::int64_t memory_width)
    : weights_(contiguous(weights)),
      filter_transpose_(weights_.filter.t().contiguous()),
      log_taps_(ops::upload(weights.prior.log_taps, weights.query.device())),
      model_{.width = static_cast<int>(weights.query.size(0)),
             .static_count = static_cast<int>(weights.static_filters.size(0)),
             .dynamic_count = static_cast<int>(weights.mix.size(1) - weights.static_filters.size(0)),
             .filter_length = static_cast<int>(weights.static_filters.size(1)),
             .prior_length = static_cast<int>(weights.prior.log_taps.size()),
             .memory_width = static_cast<int>(memory_width),
             .log_floor = weights.prior.log_floor,
             .log_taps = log_taps_.const_data_ptr<float>(),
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

DcaRecord DcaOperands::allocate(std::int64_t rows, std::int64_t tokens) const {
  const Tensor& like = weights_.query;
  return {like.new_empty({rows, model_.width}),
          {like.new_full({rows, tokens}, kernels::kNoMass), like.new_zeros({rows, tokens}),
           like.new_empty({rows, model_.memory_width})}};
}

DcaBackwardBuffers::DcaBackwardBuffers(const DcaWeights& weights, const Memory& memory,
                                       const StepLayout& layout)
    : memory_transpose(padded_transpose(memory.values)),
      d_log_alignment(memory.values.new_zeros({layout.sequences(), memory.values.size(1)})),
      d_keys(memory.values.new_empty({layout.rows(), weights.query.size(0)})),
      d_dynamic_filters(memory.values.new_empty({layout.rows(), weights.filter.size(0)})),
      d_static_filters(zeros_per_sequence(weights.static_filters, layout)),
      d_mix(zeros_per_sequence(weights.mix, layout)),
      d_mix_bias(zeros_per_sequence(weights.mix_bias, layout)),
      d_energy(zeros_per_sequence(weights.energy, layout)) {}

std::vector<Tensor> DcaBackwardBuffers::d_weights(const DcaRecord& record, const Tensor& queries,
                                                  const ops::ExecutionContext& context) const {
  return {ops::matmul(d_keys.t(), queries, context.fp32()),
          d_keys.sum(0),
          ops::matmul(d_dynamic_filters.t(), record.keys, context.fp32()),
          d_static_filters.sum(0),
          d_mix.sum(0),
          d_mix_bias.sum(0),
          d_energy.sum(0)};
}

}  // namespace tacodca::attention
