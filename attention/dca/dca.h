#pragma once

// Dynamic convolution attention as a Mechanism. tacodca/attention.h has its weights, and dca_step, which is
// the specification of the fused kernels.

#include "attention/fused/fused_mechanism.h"

namespace tacodca::attention {

/// The log-probability of each token under the prior. It works on logs, where the slope is at most 1, because
/// the slope of log(p) near zero overflows FP16.
///
/// log_alignment: [batch, tokens].  Returns the same shape.
Tensor prior_logits(const Tensor& log_alignment, const Prior& prior);

class Dca : public FusedMechanism {
 public:
  explicit Dca(DcaWeights weights) : weights_(std::move(weights)) {}

  const DcaWeights& weights() const { return weights_; }

  State initial(const Memory& memory) const override;
  State step(const Tensor& query, const State& previous, const Memory& memory) const override;
  /// A window will do, since DCA moves by a few tokens a step and its filters are short.
  bool has_window() const override { return true; }
  void move_on(const State& state, std::int64_t row, std::int64_t tokens) const override;
  void shift_window(const State& state, std::int64_t row, std::int64_t tokens,
                    std::int64_t shift) const override;

 protected:
  KernelWeights kernel_weights(int memory_width) const override;

 private:
  DcaWeights weights_;
};

}  // namespace tacodca::attention
