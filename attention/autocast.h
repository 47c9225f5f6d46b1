#pragma once

// The library's forms for a model under LibTorch's autocast, which then sets the precision.

#include "attention/dca/dca.h"
#include "attention/location/location.h"

namespace tacodca::attention {

using Path = ops::Kernels;
using ProductFormat = ops::MatmulPrecision;
using ops::NoAutocast;

/// Dca::scan.
AttentionOutputs attention_scan(const LstmFeed& feed, const Tensor& weight, const DcaWeights& dca,
                                const Memory& memory, const StepLayout& layout, Path path);
using AttentionScan = decltype(&attention_scan);

/// LocationSensitive::scan.
AttentionOutputs location_scan(const LstmFeed& feed, const Tensor& weight, const LocationWeights& location,
                               const Memory& memory, const StepLayout& layout);

Tensor lstm_scan(const LstmFeed& feed, const Tensor& weight, const StepLayout& layout, Path path);
LstmState lstm_step(const LstmFeed& feed, const Tensor& input, const LstmState& previous,
                    const Tensor& weight);

/// ops::matmul and ops::linear.
Tensor multiply(const Tensor& left, const Tensor& right, ProductFormat format, Path path = Path::kFused,
                const Tensor& bias = {});
Tensor autocast_linear(const Tensor& input, const Tensor& weight, Path path, const Tensor& bias = {});

/// What autocast asks for on this thread.
ops::ExecutionContext autocast_context(at::Device device, Path path);

template <class AnyState, class Attend>
AttentionOutputs reference_scan(const LstmFeed& feed, const Tensor& weight, const StepLayout& layout,
                                AnyState attention, const Attend& attend) {
  return scan_steps(feed, weight, layout, autocast_context(weight.device(), Path::kReference),
                    std::move(attention), attend);
}

/// For an autograd function to keep until its backward pass, which autocast does not reach.
struct ProductChoice {
  ProductFormat format;
  Path path;

  Tensor operator()(const Tensor& left, const Tensor& right, const Tensor& bias = {}) const {
    return multiply(left, right, format, path, bias);
  }
  void save(torch::autograd::AutogradContext* node) const;
  static ProductChoice saved(torch::autograd::AutogradContext* node);
};

}  // namespace tacodca::attention
