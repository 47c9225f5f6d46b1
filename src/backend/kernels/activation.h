#pragma once

// What follows a convolution, in one pass over a row: batch norm's gain and offset, and the activation.

#include "backend/arguments.h"

namespace tacodca::kernels {

template <class Executor>
void activation_forward(const Executor& executor, const ActivationRow& row, float* out) {
  executor.each(row.width, [&](auto lane) {
    auto value = lane.load(row.input) * lane.load(row.gain) + lane.load(row.offset);
    if (row.activation == Activation::kRelu) value = Executor::zero_under(value, 0.0F, value);
    if (row.activation == Activation::kTanh) value = Executor::tanh(value);
    lane.store(out, value);
  });
}

/// Multiplies `gradient` by the activation's slope.
template <class Executor>
void activation_backward(const Executor& executor, const ActivationRow& row, float* gradient) {
  if (row.activation == Activation::kNone) return;
  executor.each(row.width, [&](auto lane) {
    const auto value = lane.load(row.input) * lane.load(row.gain) + lane.load(row.offset);
    if (row.activation == Activation::kRelu)
      return lane.store(gradient, Executor::zero_under(value, 0.0F, lane.load(gradient)));
    const auto squashed = Executor::tanh(value);
    lane.store(gradient, lane.load(gradient) * (typename Executor::Value(1.0F) - squashed * squashed));
  });
}

}  // namespace tacodca::kernels
