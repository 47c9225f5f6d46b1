#include "train/adam.h"

#include <nlohmann/json.hpp>

#include "ops/device.h"

namespace tacodca::train {
namespace {

constexpr const char* kStepsKey = "adam_steps";

nlohmann::json stored_steps(const ops::StateDict& checkpoint) {
  const auto found = checkpoint.metadata.find(kStepsKey);
  return found == checkpoint.metadata.end() ? nlohmann::json::object() : nlohmann::json::parse(found->second);
}

}  // namespace

Adam::Adam(std::vector<ops::NamedTensor> weights, const AdamOptions& options)
    : weights_(std::move(weights)),
      options_(options),
      steps_(weights_.at(0).tensor.detach().new_zeros({std::ssize(weights_)})) {
  for (const ops::NamedTensor& weight : weights_) {
    means_.push_back(at::zeros_like(weight.tensor));
    squares_.push_back(at::zeros_like(weight.tensor));
  }
}

void Adam::step(const Tensor& skipped, double learning_rate, std::int64_t /*number*/) {
  const at::NoGradGuard no_grad;
  std::vector<Tensor> weights, gradients, means, squares, steps;
  std::vector<float> has_gradient(weights_.size());
  for (std::int64_t index = 0; index < std::ssize(weights_); ++index) {
    const Tensor& weight = weights_[index].tensor;
    if (!weight.grad().defined()) continue;
    has_gradient[index] = 1;
    weights.push_back(weight);
    gradients.push_back(weight.grad().contiguous());
    means.push_back(means_[index]);
    squares.push_back(squares_[index]);
    steps.push_back(steps_[index]);
  }
  if (weights.empty()) return;
  steps_.add_(ops::upload(has_gradient, steps_.device()) * ~skipped);
  at::_fused_adamw_(weights, gradients, means, squares, {}, steps, learning_rate, options_.beta1,
                    options_.beta2, options_.weight_decay, options_.epsilon, /*amsgrad=*/false,
                    /*maximize=*/false, /*grad_scale=*/{}, /*found_inf=*/skipped.to(at::kFloat));
}

std::vector<ops::NamedTensor> Adam::moments() const {
  std::vector<ops::NamedTensor> named;
  for (std::size_t index = 0; index < weights_.size(); ++index) {
    named.push_back({"adam.mean." + weights_[index].name, means_[index]});
    named.push_back({"adam.square." + weights_[index].name, squares_[index]});
  }
  return named;
}

void Adam::save(ops::StateDict& checkpoint) const {
  std::ranges::move(moments(), std::back_inserter(checkpoint.tensors));
  nlohmann::json steps = stored_steps(checkpoint);
  const Tensor on_host = steps_.cpu();
  for (std::int64_t index = 0; index < std::ssize(weights_); ++index)
    steps[weights_[index].name] = on_host[index].item<std::int64_t>();
  checkpoint.metadata[kStepsKey] = steps.dump();
}

void Adam::load(const ops::StateDict& checkpoint, std::int64_t updates) {
  checkpoint.copy_to(moments());
  const nlohmann::json stored = stored_steps(checkpoint);
  std::vector<float> steps;
  for (const auto& [name, weight] : weights_) {
    // A checkpoint without counts gave the run's to every weight that has ever learnt.
    const bool has_learnt = checkpoint.find("adam.square." + name).any().item<bool>();
    steps.push_back(static_cast<float>(stored.value(name, has_learnt ? updates : 0)));
  }
  steps_.copy_(at::tensor(steps));
}

}  // namespace tacodca::train
