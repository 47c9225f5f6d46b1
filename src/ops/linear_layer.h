#pragma once

#include "ops/matmul.h"
#include "ops/parameters.h"

namespace tacodca::ops {

struct LinearLayer {
  Tensor weight;  ///< [out, in]
  Tensor bias;

  LinearLayer(Parameters& parameters, const std::string& name, int in, int out)
      : weight(parameters.glorot(name + ".weight", {out, in})),
        bias(parameters.weight(name + ".bias", at::zeros({out}))) {}

  Tensor operator()(const Tensor& input, const ExecutionContext& context) const {
    return linear(input, weight, context, bias);
  }
};

}  // namespace tacodca::ops
