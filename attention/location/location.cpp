#include "attention/location/location.h"

namespace tacodca::attention {
namespace {

State from_location(const LocationState& state) {
  return {state.alignment, state.context, {state.keys, state.total}};
}

}  // namespace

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
  return from_location(initial_location_state(memory, weights_));
}

State LocationSensitive::step(const Tensor& query, const State& previous, const Memory& memory) const {
  return from_location(
      location_step(query, {previous.carried[0], previous.carried[1], previous.alignment, previous.context},
                    memory, weights_));
}

}  // namespace tacodca::attention
