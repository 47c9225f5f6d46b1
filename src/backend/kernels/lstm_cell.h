#pragma once

// The element-wise part of an LSTM step, with dropout on what it carries forward.

#include "backend/arguments.h"

namespace tacodca::kernels {

template <class Executor>
TACODCA_BODY void lstm_forward(const Executor& executor, const LstmCell& cell, const LstmOutputs& out) {
  executor.each(cell.width, [&](auto lane) {
    const auto gate = [&](int index) { return lane.load(cell.gates + index * cell.width); };
    const auto input = Executor::sigmoid(gate(0));
    const auto forget = Executor::sigmoid(gate(1));
    const auto candidate = Executor::tanh(gate(2));
    const auto output = Executor::sigmoid(gate(3));
    lane.store(cell.gates, input);
    lane.store(cell.gates + cell.width, forget);
    lane.store(cell.gates + 2 * cell.width, candidate);
    lane.store(cell.gates + 3 * cell.width, output);

    const auto state = forget * lane.load(cell.previous_cell) + input * candidate;
    const auto hidden = output * Executor::tanh(state);
    lane.store(out.hidden, cell.hidden_mask ? hidden * lane.load(cell.hidden_mask) : hidden);
    lane.store(out.cell, cell.cell_mask ? state * lane.load(cell.cell_mask) : state);
  });
}

template <class Executor>
TACODCA_BODY void lstm_backward(const Executor& executor, const LstmCell& cell, const LstmGradients& grad) {
  executor.each(cell.width, [&](auto lane) {
    const typename Executor::Value one(1.0F);
    const auto input = lane.load(cell.gates);
    const auto forget = lane.load(cell.gates + cell.width);
    const auto candidate = lane.load(cell.gates + 2 * cell.width);
    const auto output = lane.load(cell.gates + 3 * cell.width);
    const auto previous = lane.load(cell.previous_cell);
    const auto squashed = Executor::tanh(forget * previous + input * candidate);

    auto d_hidden = lane.load(grad.hidden) + lane.load(grad.carried_hidden);
    if (cell.hidden_mask) d_hidden *= lane.load(cell.hidden_mask);
    auto d_state = lane.load(grad.cell);
    if (cell.cell_mask) d_state *= lane.load(cell.cell_mask);
    d_state += d_hidden * output * (one - squashed * squashed);
    lane.store(grad.cell, d_state * forget);

    const auto store_gate = [&](int index, auto value) {
      lane.store(cell.gates + index * cell.width, value);
    };
    store_gate(0, d_state * candidate * input * (one - input));
    store_gate(1, d_state * previous * forget * (one - forget));
    store_gate(2, d_state * input * (one - candidate * candidate));
    store_gate(3, d_hidden * squashed * output * (one - output));
  });
}

}  // namespace tacodca::kernels
