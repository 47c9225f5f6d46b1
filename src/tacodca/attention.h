#pragma once

// Dynamic convolution attention, DCA (Battenberg et al. 2020, "Location-Relative Attention Mechanisms for
// Robust Long-Form Speech Synthesis"), for any LibTorch model. Link tacodca::attention.
//
// dca_scan trains on whole sequences, and dca_step decodes one step at a time. Both work under autograd and
// autocast, on the CPU or a GPU. The attention itself is always computed in FP32. Shapes that do not fit
// throw c10::Error, as in LibTorch's own operations.

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <vector>

namespace tacodca::attention {

/// The encoder's output, which is attended to.
struct Memory {
  at::Tensor
      values;  ///< [batch, tokens, M]. Values beyond a row's length must be finite, and have no effect.
  std::vector<std::int64_t> lengths;  ///< The number of tokens in each row; at least 1.

  /// A mask that is true on the padding of the first `rows` rows: [rows, tokens].
  at::Tensor padding(std::int64_t rows) const;
};

/// Where attention may go next, before the network has its say: only forward, and by a few tokens.
struct Prior {
  std::vector<float> log_taps;  ///< The log-probability of advancing by 0, 1, 2... tokens.
  /// No token's log-probability falls under this. The default is no floor, and finite because -inf would turn
  /// every gradient into NaN.
  float log_floor = -2e30F;
};

/// Beta-binomial taps, whose mean advance is (length - 1) * alpha / (alpha + beta) tokens a step. The paper
/// uses 11, 0.1 and 0.9. A `floor` above zero gives every token at least that probability, as voices trained
/// by Coqui TTS expect.
Prior beta_binomial_prior(int length, double alpha, double beta, double floor = 0);

/// FP32 weights, which the caller makes and trains. A token's energy is
///
///     energy . tanh(mix [static features, dynamic features] + mix_bias) + log prior,
///
/// where a feature is a filter run over the previous alignment, and the query makes the dynamic filters.
/// W is the attention's width, H the query's, S and D the filter counts, and L their length, which is odd.
struct DcaWeights {
  at::Tensor query;           ///< [W, H]
  at::Tensor query_bias;      ///< [W]
  at::Tensor filter;          ///< [D * L, W]
  at::Tensor static_filters;  ///< [S, L]
  at::Tensor mix;             ///< [W, S + D]
  at::Tensor mix_bias;        ///< [W]
  at::Tensor energy;          ///< [W]
  Prior prior;

  /// All seven, for an optimiser.
  std::vector<at::Tensor> tensors() const {
    return {query, query_bias, filter, static_filters, mix, mix_bias, energy};
  }
};

/// What one step gives, and the next one reads.
struct DcaState {
  at::Tensor log_alignment;  ///< [batch, tokens]; hugely negative on padding, but finite.
  at::Tensor alignment;      ///< [batch, tokens]; each row sums to 1.
  at::Tensor context;        ///< [batch, M]: the memory, weighted by the alignment.
};

/// The state before the first step: all weight on the first token, and a zero context.
DcaState initial_dca_state(const Memory& memory);

/// One step, in plain LibTorch operations. `query` is [rows, H], for the first `rows` of the batch.
DcaState dca_step(const at::Tensor& query, const DcaState& previous, const Memory& memory,
                  const DcaWeights& weights);

/// Every step's results, in FP32. They are zero beyond a sequence's last step.
struct AttentionOutputs {
  at::Tensor queries;     ///< [batch, steps, H]: the LSTM's hidden states.
  at::Tensor contexts;    ///< [batch, steps, M]
  at::Tensor alignments;  ///< [batch, steps, tokens]; zero on the memory's padding.
};

/// Tacotron2's attention LSTM and DCA over whole teacher-forced sequences, as one autograd node on fused
/// kernels. From a zero hidden state and cell, and initial_dca_state(), each step is
///
///     hidden, cell = LSTM cell of (gates[:, step] + [context, hidden] weight^T)
///     hidden *= dropout_mask[:, step]
///     alignment, context = dca_step(hidden, ...)
///
/// gates: [batch, steps, 4H], the decoder's inputs after the LSTM's input weights and bias, in LibTorch's
/// order (input, forget, candidate, output). step_counts: each sequence's length, at least 1, in any order.
/// weight: [4H, M + H], FP32; only its matmuls follow autocast. dropout_mask: [batch, steps, H], or
/// undefined.
AttentionOutputs dca_scan(const at::Tensor& gates, const std::vector<std::int64_t>& step_counts,
                          const at::Tensor& weight, const Memory& memory, const DcaWeights& weights,
                          const at::Tensor& dropout_mask = {});

}  // namespace tacodca::attention
