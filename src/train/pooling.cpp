#include "train/pooling.h"

namespace tacodca::train {
namespace {

/// Joins small tensors, each of which would cost a round trip. Large ones are summed where they are.
void sum_tensors(const ranks::Group& group, const std::vector<Tensor>& tensors) {
  constexpr std::int64_t kSmall = 1 << 16;
  const auto sum = [&](const Tensor& tensor) {
    group.sum(std::span(tensor.data_ptr<float>(), tensor.numel()));
  };
  std::vector<Tensor> small;
  for (const Tensor& tensor : tensors) {
    if (tensor.numel() < kSmall) {
      small.push_back(tensor.view(-1));
    } else {
      sum(tensor);
    }
  }
  if (small.empty()) return;
  const Tensor joined = at::cat(small);
  sum(joined);
  std::int64_t offset = 0;
  for (const Tensor& tensor : small) {
    tensor.copy_(joined.narrow(0, offset, tensor.numel()));
    offset += tensor.numel();
  }
}

}  // namespace

void pool_counts(const ranks::Group& group, model::LossScope& scope, StepReport& report) {
  std::array counts{static_cast<double>(scope.frames), static_cast<double>(scope.steps),
                    static_cast<double>(report.clips)};
  group.sum(counts);
  report.frames = scope.frames = static_cast<std::int64_t>(counts[0]);
  scope.steps = static_cast<std::int64_t>(counts[1]);
  report.clips = static_cast<int>(counts[2]);
}

void pool_losses(const ranks::Group& group, StepReport& report) {
  std::array losses{report.mel_loss, report.stop_loss, report.alignment_loss};
  group.sum(losses);
  std::tie(report.mel_loss, report.stop_loss, report.alignment_loss) = std::tuple_cat(losses);
  if (!std::isfinite(report.loss()) && report.non_finite.empty())
    report.non_finite = "the forward pass of another rank";
}

void pool_gradients(const ranks::Group& group, const std::vector<model::NamedTensor>& weights) {
  if (group.size() == 1) return;
  std::vector<Tensor> gradients;
  for (const auto& [name, weight] : weights) {
    if (!weight.grad().defined()) weight.mutable_grad() = at::zeros_like(weight);
    gradients.push_back(weight.grad());
  }
  sum_tensors(group, gradients);
}

void pool_statistics(const ranks::Group& group, const std::vector<model::NamedTensor>& statistics,
                     double share) {
  if (group.size() == 1) return;
  std::vector<Tensor> moving;
  for (const auto& [name, tensor] : statistics) {
    if (!name.starts_with("mel.")) moving.push_back(tensor.mul_(share));
  }
  sum_tensors(group, moving);
}

}  // namespace tacodca::train
