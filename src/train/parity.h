#pragma once

// Holds the fused path to the reference, on the machine at hand.

#include "train/state.h"

namespace tacodca::train {

/// The norm of the difference over the norm of `expected`.
double relative_difference(const std::vector<Tensor>& actual, const std::vector<Tensor>& expected);

/// Each weight's gradient on one kind of kernels. Zero for a frozen weight. The state is left as
/// it was.
std::vector<Tensor> gradients_on(ops::Kernels choice, amp::Precision precision, State& state,
                                 const Batch& batch);

/// How the fused path compares with the reference. Both strings are empty if they agree.
struct Parity {
  std::string mismatch;
  std::string not_checked;  ///< Why they could not be compared.
};

/// Compares the paths on a batch, in FP32 and in the run's precision.
Parity compare_paths(State& state, const Batch& batch);

}  // namespace tacodca::train
