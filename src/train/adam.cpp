#include "train/adam.h"

namespace tacodca::train {

Adam::Adam(const std::vector<model::NamedTensor>& weights) : weights_(weights) {
  for (const model::NamedTensor& weight : weights) {
    means_.push_back(at::zeros_like(weight.tensor));
    squares_.push_back(at::zeros_like(weight.tensor));
  }
}

void Adam::step(std::int64_t update, double learning_rate, double weight_decay) const {
  const at::NoGradGuard no_grad;
  std::vector<Tensor> gradients;
  gradients.reserve(weights_.size());
  for (const model::NamedTensor& weight : weights_) gradients.push_back(weight.tensor.grad().contiguous());
  const std::vector<Tensor> updates(weights_.size(), at::full({}, static_cast<float>(update)));
  at::_fused_adamw_(model::tensors_of(weights_), gradients, means_, squares_, {}, updates, learning_rate,
                    /*beta1=*/0.9, /*beta2=*/0.999, weight_decay, /*eps=*/1e-8, /*amsgrad=*/false,
                    /*maximize=*/false);
}

std::vector<model::NamedTensor> Adam::moments() const {
  std::vector<model::NamedTensor> named;
  for (std::size_t index = 0; index < weights_.size(); ++index) {
    named.push_back({"adam.mean." + weights_[index].name, means_[index]});
    named.push_back({"adam.square." + weights_[index].name, squares_[index]});
  }
  return named;
}

}  // namespace tacodca::train
