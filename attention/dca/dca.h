#pragma once

// Dynamic convolution attention in plain ATen operations: the specification of the fused kernels.

#include <cstdint>
#include <vector>

#include "attention/dca/prior.h"
#include "ops/torch.h"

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

/// What is attended to. Values beyond a row's length must be finite, and have no effect.
struct Memory {
  Tensor values;  ///< [batch, tokens, width]
  std::vector<std::int64_t> lengths;

  /// True beyond the lengths of the first `rows`: [rows, tokens].
  Tensor padding(std::int64_t rows) const;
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

/// The FP32 island: autocast does not reach inside, and 16-bit inputs are widened.
///
/// query: [rows, Q], for the first `rows` of the batch.
DcaState dca_step(const Tensor& query, const DcaState& previous, const Memory& memory,
                  const DcaWeights& weights);

}  // namespace tacodca::attention
