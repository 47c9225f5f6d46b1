#pragma once

// The element-wise part of an LSTM's or a GRU's step, with dropout on what it carries forward.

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

template <class Executor>
TACODCA_BODY void gru_forward(const Executor& executor, const LstmCell& cell, const LstmOutputs& out) {
  executor.each(cell.width, [&](auto lane) {
    const auto gate = [&](int index) { return lane.load(cell.gates + index * cell.width); };
    const auto reset = Executor::sigmoid(gate(0));
    const auto update = Executor::sigmoid(gate(1));
    const auto candidate = Executor::tanh(gate(2) + reset * gate(3));
    lane.store(cell.gates, reset);
    lane.store(cell.gates + cell.width, update);
    lane.store(cell.gates + 2 * cell.width, candidate);

    const auto state = candidate + update * (lane.load(cell.previous_cell) - candidate);
    lane.store(out.hidden, cell.hidden_mask ? state * lane.load(cell.hidden_mask) : state);
    lane.store(out.cell, cell.cell_mask ? state * lane.load(cell.cell_mask) : state);
  });
}

template <class Executor>
TACODCA_BODY void gru_backward(const Executor& executor, const LstmCell& cell, const LstmGradients& grad) {
  executor.each(cell.width, [&](auto lane) {
    const typename Executor::Value one(1.0F);
    const auto gate = [&](int index) { return cell.gates + index * cell.width; };
    const auto reset = lane.load(gate(0));
    const auto update = lane.load(gate(1));
    const auto candidate = lane.load(gate(2));

    auto d_hidden = lane.load(grad.hidden) + lane.load(grad.carried_hidden);
    if (cell.hidden_mask) d_hidden *= lane.load(cell.hidden_mask);
    const auto d_cell = lane.load(grad.cell);
    const auto d_state = d_hidden + (cell.cell_mask ? d_cell * lane.load(cell.cell_mask) : d_cell);
    lane.store(grad.cell, d_state * update);

    const auto d_candidate = d_state * (one - update) * (one - candidate * candidate);
    lane.store(gate(0), d_candidate * lane.load(gate(3)) * reset * (one - reset));
    lane.store(gate(1), d_state * (lane.load(cell.previous_cell) - candidate) * update * (one - update));
    lane.store(gate(2), d_candidate);
    lane.store(gate(3), d_candidate * reset);
  });
}

template <class Executor>
TACODCA_BODY void cell_forward(const Executor& executor, const LstmCell& cell, const LstmOutputs& out) {
  cell.kind == CellKind::kGru ? gru_forward(executor, cell, out) : lstm_forward(executor, cell, out);
}

template <class Executor>
TACODCA_BODY void cell_backward(const Executor& executor, const LstmCell& cell, const LstmGradients& grad) {
  cell.kind == CellKind::kGru ? gru_backward(executor, cell, grad) : lstm_backward(executor, cell, grad);
}

}  // namespace tacodca::kernels
