#pragma once

#include "io/random.h"
#include "train/adam.h"
#include "train/trainable.h"

namespace tacodca::testing {

/// Gradient descent with momentum: an optimiser that src/train does not know.
class Momentum : public train::Optimizer {
 public:
  explicit Momentum(ops::NamedTensor weight)
      : weights_{std::move(weight)}, velocity_{"momentum", at::zeros_like(weights_[0].tensor)} {}

  const std::vector<ops::NamedTensor>& weights() const override { return weights_; }
  void step(const Tensor& skipped, double learning_rate, std::int64_t /*number*/) override {
    if (skipped.item<bool>()) return;
    velocity_.tensor.mul_(0.5).add_(weights_[0].tensor.grad());
    weights_[0].tensor.detach().sub_(velocity_.tensor, learning_rate);
  }
  void save(ops::StateDict& checkpoint) const override { checkpoint.tensors.push_back(velocity_); }
  void load(const ops::StateDict& checkpoint, std::int64_t /*updates*/) override {
    checkpoint.copy_to({velocity_});
  }

 private:
  std::vector<ops::NamedTensor> weights_;
  ops::NamedTensor velocity_;
};

/// A slope that learns y = 3x with Adam, and a critic, which users do not get, that learns the slope with
/// momentum. The critic's loss would pull the slope to zero if it reached it.
class ToyModel : public train::Trainable {
 public:
  static constexpr int kBatchSize = 5;

  std::vector<train::ParameterGroup> parameter_groups() override {
    return {{std::make_shared<train::Adam>(std::vector{slope}, train::AdamOptions{}),
             [](std::int64_t step) { return 3.0 / static_cast<double>(10 + step); }},
            {std::make_shared<Momentum>(critic), [](std::int64_t) { return 0.1; }}};
  }
  std::vector<train::LossTerm> loss_terms() const override { return {{"fit", 0}, {"critic", 1}}; }

  train::Batch batch(const train::BatchKey& key) override {
    train::Batch batch{.micro_batches = 2};
    std::vector<float> inputs;
    for (int index = key.rank; index < kBatchSize; index += key.ranks) {
      const bool damaged = key.step == damaged_step && index == 1;
      inputs.push_back(
          damaged ? 1e6F
                  : 0.5F + static_cast<float>(io::derive_key(key.seed, key.step * kBatchSize + index) % 100) /
                               100);
      batch.names.push_back(std::to_string(index));
    }
    batch.totals = {{"points", inputs.size()}};
    batch.examples = at::tensor(inputs);
    return batch;
  }

  train::ForwardPass losses(const train::MicroBatch& part,
                            const ops::ExecutionContext& /*context*/) override {
    const Tensor x = std::any_cast<Tensor>(part.batch.examples).slice(0, part.begin, part.end);
    const Tensor y = slope.tensor * x;
    const auto mean = [&](const Tensor& values) { return values.sum() / part.totals.at("points"); };
    return {{{"fit", mean((y - 3 * x).square() + 1)},
             {"critic", mean((critic.tensor * x - y).square() + y.square())}}};
  }

  train::Validation validate(const ops::ExecutionContext& /*context*/, bool /*dry_run*/) override {
    return {.cost = std::abs(slope.tensor.item<double>() - best_slope), .summary = "toy"};
  }
  ops::StateDict save() const override { return {{slope}}; }
  void load(const ops::StateDict& saved, const nlohmann::json& /*progress*/) override {
    saved.copy_to({slope});
  }

  ops::NamedTensor slope{"slope", at::zeros({1}).requires_grad_()};
  ops::NamedTensor critic{"critic", at::zeros({1}).requires_grad_()};
  std::int64_t damaged_step = 7;  ///< One input of its batch is huge.
  double best_slope = 3;          ///< By the measure of validation.
};

}  // namespace tacodca::testing
