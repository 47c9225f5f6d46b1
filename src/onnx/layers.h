#pragma once

// A model's weights as constants of a graph, and the layers that several of its parts use.

#include <set>

#include "onnx/graph/graph.h"
#include "ops/parameters.h"

namespace tacodca::onnx {

/// A tensor of floats.
Value constant(Graph& graph, const Tensor& tensor);

/// Gives out weights by the names of docs/formats.md, and notes which the graph has taken.
class Weights {
 public:
  explicit Weights(const ops::Parameters& parameters) : tensors_(parameters.all()) {}

  bool has(const std::string& name) const;
  Tensor operator[](const std::string& name);
  /// Throws io::InputError if the model has a part that the graph left out, and so would not speak as it
  /// does.
  void require_all_taken() const;

 private:
  std::vector<ops::NamedTensor> tensors_;
  std::set<std::string> taken_;
};

/// input: [rows, in]; weight: [out, in]; bias: [out], or undefined.
Value linear(const Value& input, const Tensor& weight, const Tensor& bias = {});
/// input: [rows, in]; matrix: [in, out].
Value matmul(const Value& input, const Tensor& matrix);

/// An ops::ConvolutionBlock before its activation. input: [1, channels, length].
Value convolution(const Value& input, Weights& weights, const std::string& name);

/// `count` slices of [rows, ...] that are each a row later, and count - 1 rows shorter.
std::vector<Operand> shifted(const Value& rows, int count);

}  // namespace tacodca::onnx
