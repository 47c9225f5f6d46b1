#include "train/soap.h"

#include <gtest/gtest.h>

namespace tacodca::train {
namespace {

/// Least squares whose inputs are correlated, with scales from 1 down to 1/100.
struct Regression {
  ops::Parameters parameters{1, at::kCPU};
  Tensor weight;
  Tensor inputs;
  Tensor targets;
  std::shared_ptr<Optimizer> optimizer;
  mutable std::int64_t steps_done = 0;

  Regression(std::string_view name, std::int64_t outputs) {
    weight = parameters.weight("weight", at::zeros({outputs, 16}));
    ops::Parameters fixed(2, at::kCPU);
    const Tensor mix = std::get<0>(at::linalg_qr(fixed.uniform("mix", {16, 16}, 1).detach()));
    inputs = at::mm(fixed.uniform("inputs", {64, 16}, 1).detach() * at::logspace(0, -2, 16), mix);
    targets = at::mm(inputs, fixed.uniform("truth", {16, outputs}, 1).detach());
    optimizer = make_optimizer(name, parameters.weights(), {});
  }

  /// Returns the last loss.
  double train(int steps, double rate = 0.03) const {
    Tensor loss;
    for (int step = 0; step < steps; ++step) {
      weight.mutable_grad() = Tensor();
      loss = at::mse_loss(at::mm(inputs, weight.t()), targets);
      loss.backward();
      optimizer->step(at::zeros({}, at::kBool), rate, ++steps_done);
    }
    return loss.item<double>();
  }
};

TEST(Soap, FitsCorrelatedInputsFarSoonerThanAdamWithOneBlockOrSeveral) {
  for (const std::int64_t outputs : {8, 768}) {
    const auto loss_of = [&](std::string_view name) {
      const Regression problem(name, outputs);
      // Long enough for the bases to be renewed several times. At a constant rate both would end in its
      // noise.
      for (int left = 400; left > 0; --left) problem.train(1, 0.3 * left / 400);
      return problem.train(1, 0);
    };
    EXPECT_LT(loss_of("soap"), loss_of("adam") / 3) << outputs;
  }
}

TEST(Soap, GoesOnFromACheckpointExactlyAndIgnoresASkippedStep) {
  const Regression whole("soap", 8);
  whole.train(60);
  for (const int first_steps : {1, 3, 11, 47, 48}) {
    const Regression first("soap", 8);
    first.train(first_steps);
    first.weight.grad().fill_(NAN);
    first.optimizer->step(at::ones({}, at::kBool), 1, first_steps + 1);
    ops::StateDict checkpoint{first.parameters.weights()};
    first.optimizer->save(checkpoint);

    const Regression second("soap", 8);
    checkpoint.copy_to(second.parameters.weights());
    second.optimizer->load(checkpoint, first_steps);
    second.steps_done = first_steps;
    second.train(60 - first_steps);
    EXPECT_TRUE(second.weight.equal(whole.weight)) << first_steps;
  }
}

TEST(Soap, AGradientOfZeroOnlyDecaysAndAFrozenWeightStays) {
  ops::Parameters parameters(1, at::kCPU);
  const Tensor idle = parameters.weight("idle", at::ones({5, 3, 4}));
  const Tensor frozen = parameters.weight("frozen", at::ones({3, 4}));
  Soap soap(parameters.weights(), /*weight_decay=*/0.5);
  idle.mutable_grad() = at::zeros_like(idle);
  for (int step = 1; step <= 3; ++step) soap.step(at::full({}, step == 2, at::kBool), 1, step);
  EXPECT_TRUE(idle.eq(0.25).all().item<bool>());
  EXPECT_TRUE(frozen.eq(1).all().item<bool>());
}

}  // namespace
}  // namespace tacodca::train
