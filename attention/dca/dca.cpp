#include "attention/dca/dca.h"

#include "backend/kernels/dca_step.h"
#include "ops/device.h"

namespace tacodca::attention {
namespace {

Tensor widened(const Tensor& values) { return values.element_size() < 4 ? values.to(at::kFloat) : values; }

State from_dca(const DcaState& state) { return {state.alignment, state.context, {state.log_alignment}}; }
DcaState as_dca(const State& state) { return {state.carried[0], state.alignment, state.context}; }

}  // namespace

DcaState initial_dca_state(const Memory& memory) {
  const Tensor values = widened(memory.values);
  const Tensor log_alignment = at::full({values.size(0), values.size(1)}, kernels::kNoMass, values.options());
  log_alignment.narrow(1, 0, 1).zero_();
  return {log_alignment, log_alignment.exp(), at::zeros({values.size(0), values.size(2)}, values.options())};
}

Tensor prior_logits(const Tensor& log_alignment, const Prior& prior) {
  const auto length = static_cast<std::int64_t>(prior.log_taps.size());
  const Tensor log_taps = ops::upload(at::tensor(prior.log_taps).flip(0), log_alignment.device());
  const Tensor sources =
      at::constant_pad_nd(log_alignment, {length - 1, 0}, kernels::kNoMass).unfold(1, length, 1);
  return at::logsumexp(sources + log_taps, 2).clamp_min(prior.log_floor);
}

DcaState dca_step(const Tensor& query, const DcaState& previous, const Memory& memory,
                  const DcaWeights& weights) {
  const ops::NoAutocast no_autocast;
  const std::int64_t rows = query.size(0);
  const std::int64_t length = weights.static_filters.size(1);
  const Tensor values = widened(memory.values).narrow(0, 0, rows);

  const Tensor key = at::linear(widened(query), weights.query, weights.query_bias).tanh();
  const Tensor dynamic_filters = at::linear(key, weights.filter).view({rows, -1, length});
  const Tensor filters = at::cat({weights.static_filters.expand({rows, -1, -1}), dynamic_filters}, 1);
  const Tensor windows =  // [rows, tokens, L]
      at::constant_pad_nd(previous.alignment.narrow(0, 0, rows), {length / 2, length / 2})
          .unfold(1, length, 1);
  const Tensor features = at::bmm(windows, filters.transpose(1, 2));
  const Tensor energies = at::linear(features, weights.mix, weights.mix_bias).tanh().matmul(weights.energy) +
                          prior_logits(previous.log_alignment.narrow(0, 0, rows), weights.prior);

  const Tensor log_alignment = energies.masked_fill(memory.padding(rows), kernels::kNoMass).log_softmax(1);
  const Tensor alignment = log_alignment.exp();
  return {log_alignment.masked_fill(log_alignment < kernels::kFaintestLogWeight, kernels::kNoMass), alignment,
          at::bmm(alignment.unsqueeze(1), values).squeeze(1)};
}

State Dca::initial(const Memory& memory) const { return from_dca(initial_dca_state(memory)); }

State Dca::step(const Tensor& query, const State& previous, const Memory& memory) const {
  return from_dca(dca_step(query, as_dca(previous), memory, weights_));
}

KernelWeights Dca::kernel_weights(int memory_width) const {
  const DcaWeights& w = weights_;
  const auto width = static_cast<int>(w.query.size(0));
  const auto static_count = static_cast<int>(w.static_filters.size(0));
  const int dynamic_count = static_cast<int>(w.mix.size(1)) - static_count;
  const auto length = static_cast<int>(w.static_filters.size(1));
  TORCH_CHECK(length % 2 == 1 && !w.prior.log_taps.empty() && w.mix.size(0) == width &&
                  w.filter.sizes() == at::IntArrayRef({dynamic_count * length, width}) &&
                  w.query_bias.numel() == width && w.mix_bias.numel() == width && w.energy.numel() == width,
              "DCA weights do not fit together: filter ", w.filter.sizes(), ", static_filters ",
              w.static_filters.sizes(), ", mix ", w.mix.sizes(), ", query ", w.query.sizes());
  KernelWeights k{
      {kernels::AttentionKind::kDca, width, memory_width}, w.query,         w.query_bias, w.filter,
      {w.static_filters, w.mix, w.mix_bias, w.energy},     kernels::kNoMass};
  k.model.dca = {.width = width,
                 .static_count = static_count,
                 .dynamic_count = dynamic_count,
                 .filter_length = length,
                 .prior_length = static_cast<int>(w.prior.log_taps.size()),
                 .log_floor = w.prior.log_floor,
                 .log_taps = k.hold(ops::upload(w.prior.log_taps, w.query.device())),
                 .query_bias = k.hold(w.query_bias),
                 .filter = k.hold(w.filter),
                 .filter_transpose = k.hold(w.filter.t()),
                 .static_filters = k.hold(w.static_filters),
                 .mix = k.hold(w.mix),
                 .mix_bias = k.hold(w.mix_bias),
                 .energy = k.hold(w.energy)};
  return k;
}

void Dca::move_on(const State& state, std::int64_t row, std::int64_t tokens) const {
  Mechanism::move_on(state, row, tokens);
  as_dca(state).log_alignment[row].copy_(state.alignment[row].log().clamp_min(kernels::kNoMass));
}

void Dca::shift_window(const State& state, std::int64_t row, std::int64_t tokens, std::int64_t shift) const {
  for (const auto& [values, nothing] :
       {std::pair(state.alignment, 0.0F), std::pair(as_dca(state).log_alignment, kernels::kNoMass)}) {
    const Tensor seen = values[row].narrow(0, 0, tokens);
    seen.copy_(at::constant_pad_nd(seen.slice(0, shift), {0, shift}, nothing));
  }
}

}  // namespace tacodca::attention
