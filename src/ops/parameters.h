#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ops/torch.h"

namespace tacodca::ops {

struct NamedTensor {
  std::string name;  ///< Its module, a dot, and the rest: "decoder.lstm.bias".
  Tensor tensor;
};

/// A model's tensors by name, in the order that data flows through them.
class Parameters {
 public:
  Parameters(std::uint64_t seed, at::Device device) : seed_(seed), device_(device) {}

  at::Device device() const { return device_; }

  /// A new weight, uniform within `bound` of zero. Its values depend on the seed and its name alone.
  Tensor uniform(const std::string& name, at::IntArrayRef shape, double bound);
  /// A new weight [out, in] that keeps the variance of what passes through it.
  Tensor glorot(const std::string& name, at::IntArrayRef shape);
  Tensor weight(const std::string& name, Tensor values);
  /// Registers state that is not learnt by gradient, such as batch norm's running mean.
  Tensor statistic(const std::string& name, Tensor values);

  const std::vector<NamedTensor>& weights() const { return weights_; }
  const std::vector<NamedTensor>& statistics() const { return statistics_; }
  std::vector<NamedTensor> all() const;

 private:
  std::uint64_t seed_;
  at::Device device_;
  std::vector<NamedTensor> weights_;
  std::vector<NamedTensor> statistics_;
};

/// "decoder" for "decoder.lstm.bias".
inline std::string module_of(const std::string& name) { return name.substr(0, name.find('.')); }

std::vector<Tensor> tensors_of(const std::vector<NamedTensor>& named);

}  // namespace tacodca::ops
