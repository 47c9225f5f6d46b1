#pragma once

// Connects the fused scan to a mechanism that has a kernel body in src/backend/kernels/attention_step.h.

#include "attention/mechanism.h"

namespace tacodca::attention {

/// A mechanism's weights, grouped by how their gradients are computed. W is the attention's width.
struct KernelWeights {
  kernels::AttentionModel model;
  Tensor query;                ///< [W, H]: multiplied before the body runs.
  Tensor query_bias;           ///< [W], or undefined.
  Tensor output;               ///< [any, W], or undefined: it reads the hidden layer that the body records.
  std::vector<Tensor> others;  ///< In the order of kernels::AttentionGradients::weights.
  float carried_padding = 0;   ///< What is carried for the tokens beyond a text's end.
  std::vector<Tensor> held;    ///< Keeps alive the memory that `model` points to.

  const float* hold(const Tensor& weight) {
    return held.emplace_back(weight.detach().contiguous()).const_data_ptr<float>();
  }
};

/// A mechanism with a fused kernel. State::carried[0] is the kernel's AttentionRow::carried, and
/// State::carried[1] the memory's keys, if the mechanism has any.
class FusedMechanism : public Mechanism {
 public:
  bool has_fused_scan() const override { return true; }
  Stepper stepper(std::int64_t memory_width, const ops::ExecutionContext& context) const override;
  /// Throws unless the weights' shapes fit together.
  virtual KernelWeights kernel_weights(int memory_width) const = 0;

 protected:
  AttentionOutputs fused_scan(const LstmFeed& feed, const Tensor& weight, const Memory& memory,
                              const StepLayout& layout, const ops::ExecutionContext& context) const override;
};

/// The memory's keys, [batch, W, padded tokens]; undefined for a mechanism without any.
inline Tensor memory_keys(const State& state) {
  return state.carried.size() > 1 ? state.carried[1] : Tensor();
}

/// Turns [batch, tokens, width] into the layout that the kernels read: [batch, width, padded tokens].
Tensor tokens_last(const Tensor& memory);

}  // namespace tacodca::attention
