#pragma once

// What the attention bodies share.

#include "backend/arguments.h"

namespace tacodca::kernels {

/// Hands out offsets into the caller's scratch.
struct ScratchLayout {
  std::int64_t size = 0;

  constexpr std::int64_t take(std::int64_t rows, std::int64_t columns) {
    size += rows * columns;
    return size - rows * columns;
  }
};

/// Weights this small change no sum, and their products would be slow denormal numbers.
template <class Executor>
TACODCA_BODY typename Executor::Value exp_or_zero(typename Executor::Value x) {
  return Executor::zero_under(x, -50.0F, Executor::exp(x));
}

template <class Executor>
TACODCA_BODY typename Executor::Value softplus(typename Executor::Value x) {
  using Value = typename Executor::Value;
  return Executor::larger(x, Value(0.0F)) +
         Executor::log(Value(1.0F) + exp_or_zero<Executor>(-Executor::larger(x, -x)));
}

template <class Executor>
TACODCA_BODY void context_forward(const Executor& executor, const AttentionModel& model,
                                  const AttentionRow& row) {
  executor.matmul({row.context, 0, row.alignment, 0, 1, row.memory, model.memory_width, 1, model.memory_width,
                   row.tokens});
}

/// The gradient of the alignment from the context and from the loss: [padded_tokens(tokens)].
template <class Executor>
TACODCA_BODY void context_backward(const Executor& executor, const AttentionModel& model,
                                   const AttentionRow& row, const AttentionGradients& grad,
                                   float* d_alignment) {
  executor.matmul({d_alignment, 0, grad.context, 0, 1, grad.memory_transpose, row.memory_stride, 1,
                   padded_tokens(row.tokens), model.memory_width});
  if (!grad.alignment) return;
  executor.each(row.tokens, [&](auto lane) {
    lane.store(d_alignment, lane.load(d_alignment) + lane.load(grad.alignment));
  });
}

}  // namespace tacodca::kernels
