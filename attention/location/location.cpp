#include "attention/location/location.h"

namespace tacodca::attention {

State LocationSensitive::initial(const Memory& memory) const {
  const ops::NoAutocast no_autocast;
  const Tensor& values = memory.values;
  const Tensor nowhere = values.new_zeros({values.size(0), values.size(1)});
  return {nowhere,
          values.new_zeros({values.size(0), values.size(2)}),
          {nowhere.clone(), tokens_last(at::linear(values, weights_.key))}};
}

State LocationSensitive::step(const Tensor& query, const State& previous, const Memory& memory) const {
  const ops::NoAutocast no_autocast;
  const std::int64_t rows = query.size(0);
  const auto running = [&](const Tensor& batch) {
    return batch.size(0) == rows ? batch : batch.narrow(0, 0, rows);
  };
  const std::int64_t length = weights_.filters.size(2);
  const Tensor keys = running(memory_keys(previous));
  const Tensor total = running(previous.carried[0]);

  const Tensor windows =  // [rows, tokens, 2 * L]
      at::constant_pad_nd(at::stack({running(previous.alignment), total}, 2), {0, 0, length / 2, length / 2})
          .unfold(1, length, 1)
          .flatten(2);
  const Tensor layer = at::linear(at::linear(windows, weights_.filters.flatten(1)), weights_.mix) +
                       keys.narrow(2, 0, memory.values.size(1)).transpose(1, 2) +
                       at::linear(query, weights_.query).unsqueeze(1);
  Tensor energies = layer.tanh().matmul(weights_.energy) + weights_.energy_bias;
  if (weights_.sigmoid) energies = at::log_sigmoid(energies);
  const Tensor alignment = energies.masked_fill(memory.padding(rows), kernels::kNoMass).softmax(1);
  return {alignment,
          at::bmm(alignment.unsqueeze(1), running(memory.values)).squeeze(1),
          {total + alignment, keys}};
}

KernelWeights LocationSensitive::kernel_weights(int memory_width) const {
  const LocationWeights& w = weights_;
  const auto width = static_cast<int>(w.query.size(0));
  const auto count = static_cast<int>(w.filters.size(0));
  const auto length = static_cast<int>(w.filters.size(2));
  TORCH_CHECK(length % 2 == 1 && w.filters.size(1) == 2 && w.mix.sizes() == at::IntArrayRef({width, count}) &&
                  w.key.size(0) == width && w.energy.numel() == width && w.energy_bias.numel() == 1,
              "location weights do not fit together: filters ", w.filters.sizes(), ", mix ", w.mix.sizes(),
              ", query ", w.query.sizes(), ", key ", w.key.sizes());
  KernelWeights k{.model = {kernels::AttentionKind::kLocation, width, memory_width},
                  .query = w.query,
                  .others = {w.filters, w.mix, w.energy, w.energy_bias}};
  k.model.location = {
      count, length, w.sigmoid, k.hold(w.filters), k.hold(w.mix), k.hold(w.energy), k.hold(w.energy_bias)};
  return k;
}

}  // namespace tacodca::attention
