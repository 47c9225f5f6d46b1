// Trains an ordinary LibTorch model in FP16, with loss scaling, clipping and a guard against divergence.

#include <tacodca/amp.h>
#include <torch/nn/modules/linear.h>
#include <torch/optim/adam.h>

#include <iostream>

int main() {  // NOLINT(bugprone-exception-escape)
  torch::nn::Linear model(8, 1);
  torch::optim::Adam adam(model->parameters(), 0.02);
  tacodca::amp::Supervisor supervisor{.precision = tacodca::amp::Precision::kFp16};
  for (int step = 0; step < 500 && !supervisor.guard.diverged(); ++step) {
    const torch::Tensor input = torch::randn({64, 8});
    const torch::Tensor loss = [&] {
      const tacodca::amp::Autocast autocast(supervisor.precision);
      return torch::mse_loss(model(input), input.sum(1, true) + 0.1 * torch::randn({64, 1}));
    }();
    adam.zero_grad();
    supervisor.scaled(loss).backward();
    if (!supervisor.inspect(loss.item<double>(), model->parameters()).skipped()) adam.step();
  }
  std::cout << "loss " << supervisor.guard.mean_loss << ", scale " << supervisor.loss_scale() << '\n';
  return supervisor.guard.mean_loss < 0.1 ? 0 : 1;
}
