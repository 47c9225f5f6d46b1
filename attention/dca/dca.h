#pragma once

// Dynamic convolution attention (Battenberg et al. 2020, "Location-Relative Attention Mechanisms for Robust
// Long-Form Speech Synthesis") in plain ATen operations: the specification of the fused kernels.

#include <cstdint>
#include <vector>

#include "attention/dca/prior.h"
#include "attention/fused/fused_mechanism.h"

namespace tacodca::attention {

/// energy = energy_weights . tanh(mix [static features, dynamic features] + mix_bias) + log prior,
/// where a feature is a filter run over the previous alignment, and the query makes the dynamic filters.
/// W is the attention's width, Q the query's, S and D the filter counts and L their (odd) length.
struct DcaWeights {
  Tensor query;           ///< [W, Q]
  Tensor query_bias;      ///< [W]
  Tensor filter;          ///< [D * L, W]
  Tensor static_filters;  ///< [S, L]
  Tensor mix;             ///< [W, S + D]
  Tensor mix_bias;        ///< [W]
  Tensor energy;          ///< [W]
  Prior prior;

  std::vector<Tensor> tensors() const {
    return {query, query_bias, filter, static_filters, mix, mix_bias, energy};
  }
};

struct DcaState {
  Tensor log_alignment;  ///< [batch, tokens]; kernels::kNoMass on padding.
  Tensor alignment;      ///< [batch, tokens]
  Tensor context;        ///< [batch, width]
};

/// All weight on the first token, and a zero context.
DcaState initial_dca_state(const Memory& memory);

/// Log-probability of each token under the prior. Works on logs, where the slope is at most 1:
/// the slope of log(p) near zero overflows FP16.
///
/// log_alignment: [batch, tokens].  Returns the same shape.
Tensor prior_logits(const Tensor& log_alignment, const Prior& prior);

/// Always in FP32: autocast does not reach inside, and 16-bit inputs are widened.
///
/// query: [rows, Q], for the first `rows` of the batch.
DcaState dca_step(const Tensor& query, const DcaState& previous, const Memory& memory,
                  const DcaWeights& weights);

class Dca : public FusedMechanism {
 public:
  explicit Dca(DcaWeights weights) : weights_(std::move(weights)) {}

  const DcaWeights& weights() const { return weights_; }

  State initial(const Memory& memory) const override;
  State step(const Tensor& query, const State& previous, const Memory& memory) const override;
  /// It moves by a few tokens a step, and its filters are short.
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
