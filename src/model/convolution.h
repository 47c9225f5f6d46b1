#pragma once

#include "model/parameters.h"
#include "model/pass.h"
#include "model/ragged.h"

namespace tacodca::model {

/// A centred convolution along each utterance, which sees zeros beyond its ends. Products follow autocast.
///
/// input: [ragged.rows(), in]; weight: [out, in, odd taps].  Returns [ragged.rows(), out].
Tensor convolve(const Tensor& input, const Tensor& weight, const Ragged& ragged);

/// Convolution, batch norm, activation and dropout: the layer of the encoder and the postnet.
class ConvolutionBlock {
 public:
  enum class Activation { kRelu, kTanh, kNone };

  ConvolutionBlock(Parameters& parameters, const std::string& name, int in, int out, Activation activation,
                   double dropout);

  Tensor operator()(const Tensor& input, const Ragged& ragged, const Pass& pass) const;

 private:
  Activation activation_;
  Dropout dropout_;
  Tensor weight_;  // No bias: the norm would subtract it.
  Tensor scale_;
  Tensor shift_;
  Tensor mean_;
  Tensor variance_;
};

}  // namespace tacodca::model
