#pragma once

#include <span>

#include "ops/batch_norm.h"

namespace tacodca::ops {

/// A centred convolution along each utterance, which sees zeros beyond its ends.
///
/// input: [ragged.rows(), in]; weight: [odd taps, in, out].  Returns [ragged.rows(), out].
Tensor convolve(const Tensor& input, const Tensor& weight, const Ragged& ragged,
                const ExecutionContext& context);

/// A new weight for convolve() that keeps the variance of what passes through it.
Tensor convolution_weight(Parameters& parameters, const std::string& name, std::int64_t taps, int in,
                          int out);

/// Convolution, batch norm, activation and dropout: the layer of the encoder and the postnet.
class ConvolutionBlock {
 public:
  static constexpr std::int64_t kTaps = 5;

  ConvolutionBlock(Parameters& parameters, const std::string& name, int in, int out, Activation activation,
                   double dropout);

  /// Adds `gain` times the identity to the centre tap.
  void add_identity(double gain) const { weight_.detach()[kTaps / 2].diagonal().add_(gain); }

  Tensor operator()(const Tensor& input, const Ragged& ragged, const Pass& pass) const;
  /// Applies each block in turn, in less memory than separate calls would take: the backward pass recomputes
  /// what passes between them.
  static Tensor in_turn(std::span<const ConvolutionBlock> blocks, const Tensor& input, const Ragged& ragged,
                        const Pass& pass);

 private:
  Tensor weight_;  // No bias: the norm would subtract it.
  BatchNorm batch_norm_;
};

}  // namespace tacodca::ops
