#include "onnx/layers.h"

#include <algorithm>

#include "io/error.h"

namespace tacodca::onnx {

Value constant(Graph& graph, const Tensor& tensor) {
  const Tensor floats = tensor.to(at::kFloat).contiguous();
  return graph.constant(Type::kFloat, floats.sizes().vec(),
                        std::as_bytes(std::span(floats.const_data_ptr<float>(), floats.numel())));
}

bool Weights::has(const std::string& name) const {
  return std::ranges::count(tensors_, name, &ops::NamedTensor::name) > 0;
}

Tensor Weights::operator[](const std::string& name) {
  TORCH_CHECK(has(name), "the model has no weight ", name);
  taken_.insert(name);
  return std::ranges::find(tensors_, name, &ops::NamedTensor::name)->tensor;
}

void Weights::require_all_taken() const {
  for (const auto& [name, tensor] : tensors_) {
    if (!taken_.contains(name) && ops::module_of(name) != "coarse_decoder")
      throw io::InputError("ONNX export does not cover this voice's " + name + "; export X.safetensors");
  }
}

Value linear(const Value& input, const Tensor& weight, const Tensor& bias) {
  if (!bias.defined()) return matmul(input, weight.t());
  return op("Gemm", {input, constant(*input.graph, weight.t()), constant(*input.graph, bias)});
}

Value matmul(const Value& input, const Tensor& matrix) {
  return op("MatMul", {input, constant(*input.graph, matrix)});
}

Value convolution(const Value& input, Weights& weights, const std::string& name) {
  constexpr double kBatchNormEpsilon = 1e-5;
  const Tensor gain = weights[name + ".scale"] * (weights[name + ".variance"] + kBatchNormEpsilon).rsqrt();
  const Tensor bias = weights[name + ".shift"] - weights[name + ".mean"] * gain;
  const Tensor weight = (weights[name + ".weight"] * gain).permute({2, 1, 0});
  return op("Conv", {input, constant(*input.graph, weight), constant(*input.graph, bias)},
            {{"pads", Ints(2, weight.size(2) / 2)}});
}

std::vector<Operand> shifted(const Value& rows, int count) {
  std::vector<Operand> slices;
  for (int shift = 1 - count; shift <= 0; ++shift)
    slices.emplace_back(slice(rows, shift + count - 1, shift == 0 ? kEnd : shift));
  return slices;
}

}  // namespace tacodca::onnx
