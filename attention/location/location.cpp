#include "attention/location/location.h"

namespace tacodca::attention {

LocationState initial_location_state(const Memory& memory, const LocationWeights& weights) {
  const ops::NoAutocast no_autocast;
  const Tensor& values = memory.values;
  const Tensor nowhere = values.new_zeros({values.size(0), values.size(1)});
  return {at::linear(values, weights.key), nowhere, nowhere,
          values.new_zeros({values.size(0), values.size(2)})};
}

LocationState location_step(const Tensor& query, const LocationState& previous, const Memory& memory,
                            const LocationWeights& weights) {
  const ops::NoAutocast no_autocast;
  const std::int64_t rows = query.size(0);
  const auto running = [&](const Tensor& batch) {
    return batch.size(0) == rows ? batch : batch.narrow(0, 0, rows);
  };
  const std::int64_t length = weights.filters.size(2);
  const Tensor keys = running(previous.keys);
  const Tensor total = running(previous.total);

  const Tensor windows =  // [rows, tokens, 2 * L]
      at::constant_pad_nd(at::stack({running(previous.alignment), total}, 2), {0, 0, length / 2, length / 2})
          .unfold(1, length, 1)
          .flatten(2);
  const Tensor layer = at::linear(at::linear(windows, weights.filters.flatten(1)), weights.mix) + keys +
                       at::linear(query, weights.query).unsqueeze(1);
  Tensor energies = layer.tanh().matmul(weights.energy) + weights.energy_bias;
  if (weights.sigmoid) energies = at::log_sigmoid(energies);
  const Tensor alignment = energies.masked_fill(memory.padding(rows), kernels::kNoMass).softmax(1);
  return {keys, total + alignment, alignment,
          at::bmm(alignment.unsqueeze(1), running(memory.values)).squeeze(1)};
}

State LocationSensitive::initial(const Memory& memory) const {
  const LocationState first = initial_location_state(memory, weights_);
  return {first.alignment, first.context, {first.total, tokens_last(first.keys)}};
}

State LocationSensitive::step(const Tensor& query, const State& previous, const Memory& memory) const {
  const Tensor keys = memory_keys(previous).narrow(2, 0, memory.values.size(1)).transpose(1, 2);
  const LocationState next = location_step(
      query, {keys, previous.carried[0], previous.alignment, previous.context}, memory, weights_);
  return {next.alignment, next.context, {next.total, memory_keys(previous).narrow(0, 0, query.size(0))}};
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
