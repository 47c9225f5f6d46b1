#include "attention/autocast.h"

#include "ops/saved.h"

namespace tacodca::attention {
namespace {

ops::ExecutionContext context_of(at::Device device, Path path, ProductFormat format) {
  ops::ExecutionContext context{.device = device, .kernels = path, .int8_weights = format.int8_weights};
  if (format.rounding == kernels::Rounding::kFloat16) context.precision = amp::Precision::kFp16;
  if (format.rounding == kernels::Rounding::kBFloat16) context.precision = amp::Precision::kBf16;
  return context;
}

}  // namespace

ops::ExecutionContext autocast_context(at::Device device, Path path) {
  return context_of(device, path, ProductFormat::current(device));
}

AttentionOutputs attention_scan(const LstmFeed& feed, const Tensor& weight, const DcaWeights& dca,
                                const Memory& memory, const StepLayout& layout, Path path) {
  return Dca(dca).scan(feed, weight, memory, layout, autocast_context(weight.device(), path));
}

AttentionOutputs location_scan(const LstmFeed& feed, const Tensor& weight, const LocationWeights& location,
                               const Memory& memory, const StepLayout& layout) {
  return LocationSensitive(location).scan(feed, weight, memory, layout,
                                          autocast_context(weight.device(), Path::kReference));
}

Tensor lstm_scan(const LstmFeed& feed, const Tensor& weight, const StepLayout& layout, Path path) {
  return lstm_scan(feed, weight, layout, autocast_context(weight.device(), path));
}

LstmState lstm_step(const LstmFeed& feed, const Tensor& input, const LstmState& previous,
                    const Tensor& weight) {
  return lstm_step(feed, input, previous, weight, autocast_context(weight.device(), Path::kReference));
}

Tensor multiply(const Tensor& left, const Tensor& right, ProductFormat format, Path path,
                const Tensor& bias) {
  return ops::matmul(left, right, context_of(left.device(), path, format), bias);
}

Tensor autocast_linear(const Tensor& input, const Tensor& weight, Path path, const Tensor& bias) {
  return ops::linear(input, weight, autocast_context(input.device(), path), bias);
}

void ProductChoice::save(torch::autograd::AutogradContext* node) const { ops::save(node, "product", *this); }

ProductChoice ProductChoice::saved(torch::autograd::AutogradContext* node) {
  return ops::saved<ProductChoice>(node, "product");
}

}  // namespace tacodca::attention
