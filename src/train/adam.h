#pragma once

#include "train/optimizer.h"

namespace tacodca::train {

struct AdamOptions {
  double weight_decay = 0;
  double beta1 = 0.9;
  double beta2 = 0.999;
  double epsilon = 1e-8;
};

/// Adam (Kingma and Ba 2015) with decoupled weight decay (Loshchilov and Hutter 2019).
class Adam : public Optimizer {
 public:
  Adam(std::vector<ops::NamedTensor> weights, const AdamOptions& options);

  const std::vector<ops::NamedTensor>& weights() const override { return weights_; }
  void step(const Tensor& skipped, double learning_rate, std::int64_t number) override;
  void save(ops::StateDict& checkpoint) const override;
  void load(const ops::StateDict& checkpoint, std::int64_t updates) override;

  /// The running means of the gradient and of its square, for one of the weights.
  std::pair<Tensor, Tensor> moments_of(std::size_t index) const { return {means_[index], squares_[index]}; }

 private:
  std::vector<ops::NamedTensor> moments() const;

  std::vector<ops::NamedTensor> weights_;
  AdamOptions options_;
  std::vector<Tensor> means_;
  std::vector<Tensor> squares_;
  // Each weight's number of updates, since one that is unfrozen late needs its own bias correction.
  Tensor steps_;
};

}  // namespace tacodca::train
