#include "train/all_reduce.h"

#include "ops/device.h"

namespace tacodca::train {
namespace {

/// Joins small tensors, each of which would cost a round trip. Large ones are summed where they are.
void all_reduce_buckets(const distributed::Group& group, const std::vector<Tensor>& tensors) {
  constexpr std::int64_t kSmall = 1 << 16;
  std::vector<Tensor> small;
  for (const Tensor& tensor : tensors) {
    if (tensor.numel() < kSmall) {
      small.push_back(tensor.view(-1));
    } else {
      all_reduce(group, tensor);
    }
  }
  if (small.empty()) return;
  const Tensor joined = at::cat(small);
  all_reduce(group, joined);
  std::int64_t offset = 0;
  for (const Tensor& tensor : small) {
    tensor.copy_(joined.narrow(0, offset, tensor.numel()));
    offset += tensor.numel();
  }
}

}  // namespace

void all_reduce(const distributed::Group& group, const Tensor& tensor) {
  if (group.size() == 1) return;
  const bool doubles = tensor.scalar_type() == at::kDouble;
  if (tensor.is_cuda() && distributed::has_nccl()) {
    return group.all_reduce_on_gpu({tensor.data_ptr(), static_cast<std::size_t>(tensor.numel()), doubles},
                                   ops::current_stream(tensor.device()));
  }
  const Tensor on_host = tensor.cpu();
  if (doubles) {
    group.all_reduce(std::span(on_host.data_ptr<double>(), on_host.numel()));
  } else {
    group.all_reduce(std::span(on_host.data_ptr<float>(), on_host.numel()));
  }
  if (!tensor.is_cpu()) tensor.copy_(on_host);
}

void all_reduce_gradients(const distributed::Group& group, const std::vector<ops::NamedTensor>& weights) {
  if (group.size() == 1) return;
  std::vector<Tensor> gradients;
  for (const auto& [name, weight] : weights) {
    if (!weight.requires_grad()) continue;
    if (!weight.grad().defined()) weight.mutable_grad() = at::zeros_like(weight);
    gradients.push_back(weight.grad());
  }
  all_reduce_buckets(group, gradients);
}

void all_reduce_mean(const distributed::Group& group, const std::vector<Tensor>& tensors, double share) {
  if (group.size() == 1) return;
  for (const Tensor& tensor : tensors) tensor.mul_(share);
  all_reduce_buckets(group, tensors);
}

}  // namespace tacodca::train
