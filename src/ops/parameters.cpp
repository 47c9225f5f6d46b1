#include "ops/parameters.h"

#include <ATen/CPUGeneratorImpl.h>

#include <cmath>

#include "io/hash.h"

namespace tacodca::ops {

Tensor Parameters::uniform(const std::string& name, at::IntArrayRef shape, double bound) {
  const at::Generator generator = at::make_generator<at::CPUGeneratorImpl>(io::hash_bytes(name, seed_));
  return weight(name, at::empty(shape).uniform_(-bound, bound, generator));
}

Tensor Parameters::glorot(const std::string& name, at::IntArrayRef shape) {
  return uniform(name, shape, std::sqrt(6.0 / static_cast<double>(shape[0] + shape[1])));
}

Tensor Parameters::weight(const std::string& name, Tensor values) {
  values = values.to(device_).requires_grad_();
  weights_.push_back({name, values});
  return values;
}

Tensor Parameters::statistic(const std::string& name, Tensor values) {
  values = values.to(device_);
  statistics_.push_back({name, values});
  return values;
}

std::vector<NamedTensor> Parameters::all() const {
  std::vector<NamedTensor> tensors = weights_;
  tensors.insert(tensors.end(), statistics_.begin(), statistics_.end());
  return tensors;
}

std::vector<Tensor> tensors_of(const std::vector<NamedTensor>& named) {
  std::vector<Tensor> tensors;
  tensors.reserve(named.size());
  for (const NamedTensor& each : named) tensors.push_back(each.tensor);
  return tensors;
}

}  // namespace tacodca::ops
