#include "train/adam.h"

namespace tacodca::train {

Adam::Adam(const std::vector<model::NamedTensor>& weights) : weights_(weights) {
  for (const model::NamedTensor& weight : weights) {
    means_.push_back(at::zeros_like(weight.tensor));
    squares_.push_back(at::zeros_like(weight.tensor));
  }
}

void Adam::step(const Tensor& update, const Tensor& skipped, double learning_rate,
                double weight_decay) const {
  const at::NoGradGuard no_grad;
  std::vector<Tensor> weights, gradients, means, squares;
  for (std::size_t index = 0; index < weights_.size(); ++index) {
    const Tensor& weight = weights_[index].tensor;
    if (!weight.grad().defined()) continue;
    weights.push_back(weight);
    gradients.push_back(weight.grad().contiguous());
    means.push_back(means_[index]);
    squares.push_back(squares_[index]);
  }
  at::_fused_adamw_(weights, gradients, means, squares, {},
                    std::vector(weights.size(), update.to(at::kFloat)), learning_rate,
                    /*beta1=*/0.9, /*beta2=*/0.999, weight_decay, /*eps=*/1e-8, /*amsgrad=*/false,
                    /*maximize=*/false, /*grad_scale=*/{}, /*found_inf=*/skipped.to(at::kFloat));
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
