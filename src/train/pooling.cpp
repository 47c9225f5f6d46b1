#include "train/pooling.h"

namespace tacodca::train {
namespace {

/// Joins small tensors, each of which would cost a round trip. Large ones are summed where they are.
void sum_tensors(const distributed::Group& group, const std::vector<Tensor>& tensors) {
  constexpr std::int64_t kSmall = 1 << 16;
  std::vector<Tensor> small;
  for (const Tensor& tensor : tensors) {
    if (tensor.numel() < kSmall) {
      small.push_back(tensor.view(-1));
    } else {
      pool(group, tensor);
    }
  }
  if (small.empty()) return;
  const Tensor joined = at::cat(small);
  pool(group, joined);
  std::int64_t offset = 0;
  for (const Tensor& tensor : small) {
    tensor.copy_(joined.narrow(0, offset, tensor.numel()));
    offset += tensor.numel();
  }
}

}  // namespace

void pool_counts(const distributed::Group& group, model::LossScope& scope, StepReport& report) {
  std::array counts{static_cast<double>(scope.frames), static_cast<double>(scope.steps),
                    static_cast<double>(report.clips)};
  group.sum(counts);
  report.frames = scope.frames = static_cast<std::int64_t>(counts[0]);
  scope.steps = static_cast<std::int64_t>(counts[1]);
  report.clips = static_cast<int>(counts[2]);
}

void pool(const distributed::Group& group, const Tensor& tensor) {
  if (group.size() == 1) return;
  const bool doubles = tensor.scalar_type() == at::kDouble;
  if (tensor.is_cuda() && distributed::has_nccl()) {
    return group.sum_on_gpu({tensor.data_ptr(), static_cast<std::size_t>(tensor.numel()), doubles},
                            attention::current_stream(tensor.device()));
  }
  const Tensor on_host = tensor.cpu();
  if (doubles) {
    group.sum(std::span(on_host.data_ptr<double>(), on_host.numel()));
  } else {
    group.sum(std::span(on_host.data_ptr<float>(), on_host.numel()));
  }
  if (!tensor.is_cpu()) tensor.copy_(on_host);
}

void pool_gradients(const distributed::Group& group, const std::vector<model::NamedTensor>& weights) {
  if (group.size() == 1) return;
  std::vector<Tensor> gradients;
  for (const auto& [name, weight] : weights) {
    if (!weight.requires_grad()) continue;
    if (!weight.grad().defined()) weight.mutable_grad() = at::zeros_like(weight);
    gradients.push_back(weight.grad());
  }
  sum_tensors(group, gradients);
}

void pool_statistics(const distributed::Group& group, const std::vector<model::NamedTensor>& statistics,
                     double share) {
  if (group.size() == 1) return;
  std::vector<Tensor> moving;
  for (const auto& [name, tensor] : statistics) {
    if (!name.starts_with("mel.")) moving.push_back(tensor.mul_(share));
  }
  sum_tensors(group, moving);
}

}  // namespace tacodca::train
