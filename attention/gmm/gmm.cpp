#include "attention/gmm/gmm.h"

#include <numbers>

namespace tacodca::attention {

Tensor initial_gmm_bias(int components) {
  const float one_after_softplus = std::log(std::expm1(1.0F));
  return at::tensor({0.0F, one_after_softplus, one_after_softplus}).repeat_interleave(components);
}

State Gmm::initial(const Memory& memory) const {
  const auto zeros = [&](std::int64_t columns) {
    return memory.values.new_zeros({memory.values.size(0), columns});
  };
  return {zeros(memory.values.size(1)), zeros(memory.values.size(2)), {zeros(weights_.output.size(0) / 3)}};
}

State Gmm::step(const Tensor& query, const State& previous, const Memory& memory) const {
  const ops::NoAutocast no_autocast;
  const std::int64_t rows = query.size(0);
  const Tensor hidden = at::linear(query, weights_.query, weights_.query_bias).tanh();
  const std::vector<Tensor> raw = at::linear(hidden, weights_.output, weights_.output_bias).chunk(3, 1);
  const Tensor means = previous.carried[0].narrow(0, 0, rows) + at::softplus(raw[1]);
  const Tensor deviations = at::softplus(raw[2]).clamp_min(kernels::kLeastDeviation);
  const Tensor heights = raw[0].softmax(1) / (deviations * std::sqrt(2 * std::numbers::pi));

  const Tensor distances =  // [rows, K, tokens]
      (at::arange(memory.values.size(1), means.options()) - means.unsqueeze(2)) / deviations.unsqueeze(2);
  const Tensor alignment = at::bmm(heights.unsqueeze(1), (distances.square() / -2).exp())
                               .squeeze(1)
                               .masked_fill(memory.padding(rows), 0);
  return {alignment, at::bmm(alignment.unsqueeze(1), memory.values.narrow(0, 0, rows)).squeeze(1), {means}};
}

KernelWeights Gmm::kernel_weights(int memory_width) const {
  const GmmWeights& w = weights_;
  const auto width = static_cast<int>(w.query.size(0));
  const auto components = static_cast<int>(w.output.size(0) / 3);
  TORCH_CHECK(w.output.sizes() == at::IntArrayRef({3 * components, width}) && w.query_bias.numel() == width &&
                  w.output_bias.numel() == 3 * components,
              "GMM weights do not fit together: query ", w.query.sizes(), ", output ", w.output.sizes());
  KernelWeights k{
      {kernels::AttentionKind::kGmm, width, memory_width}, w.query, w.query_bias, w.output, {w.output_bias}};
  k.model.gmm = {components, k.hold(w.query_bias), k.hold(w.output), k.hold(w.output.t()),
                 k.hold(w.output_bias)};
  return k;
}

void Gmm::move_on(const State& state, std::int64_t row, std::int64_t /*tokens*/) const {
  state.carried[0][row].add_(1);
}

void Gmm::shift_window(const State& state, std::int64_t row, std::int64_t /*tokens*/,
                       std::int64_t shift) const {
  state.carried[0][row].sub_(shift);
}

}  // namespace tacodca::attention
