#pragma once

// GMMv2b attention (Battenberg et al. 2020, after Graves 2013), in plain ATen operations and FP32: a mixture
// of Gaussians over the tokens, whose means only move forward. Its weights need not sum to 1.

#include "attention/fused/fused_mechanism.h"

namespace tacodca::attention {

/// (w, delta, sigma) = output tanh(query + query_bias) + output_bias, for each of K components.
/// W is the attention's width and Q the query's.
struct GmmWeights {
  Tensor query;        ///< [W, Q]
  Tensor query_bias;   ///< [W]
  Tensor output;       ///< [3K, W]
  Tensor output_bias;  ///< [3K]
};

/// The bias with which each component starts at a step and a deviation of 1 token: the "b" of GMMv2b. From
/// the paper's deviation of 10, training often learns to blur the attention within long sounds, and so loses
/// its place.
Tensor initial_gmm_bias(int components);

class Gmm : public FusedMechanism {
 public:
  explicit Gmm(GmmWeights weights) : weights_(std::move(weights)) {}

  /// It carries the means, [batch, K].
  State initial(const Memory& memory) const override;
  State step(const Tensor& query, const State& previous, const Memory& memory) const override;
  /// The means count from the window's first token, so they are as precise at token 16,000 as at token 100.
  bool has_window() const override { return true; }
  void move_on(const State& state, std::int64_t row, std::int64_t tokens) const override;
  void shift_window(const State& state, std::int64_t row, std::int64_t tokens,
                    std::int64_t shift) const override;

 protected:
  KernelWeights kernel_weights(int memory_width) const override;

 private:
  GmmWeights weights_;
};

}  // namespace tacodca::attention
