#pragma once

// Hands tensors to kernels, and kernels to threads.

#include "backend/dispatch.h"
#include "ops/torch.h"
#include "ops/work_stealing.h"

namespace tacodca::ops {

/// The rows of an FP32 matrix as pointers; null for an undefined tensor.
class Rows {
 public:
  Rows() = default;
  Rows(float* data, std::int64_t stride) : data_(data), stride_(stride) {}
  explicit Rows(const Tensor& matrix) {
    if (!matrix.defined()) return;
    TORCH_CHECK(matrix.is_cpu() && (matrix.size(-1) == 1 || matrix.stride(-1) == 1),
                "kernels need contiguous rows on the host");
    data_ = matrix.data_ptr<float>();
    stride_ = matrix.stride(0);
  }
  float* operator[](std::int64_t row) const { return data_ == nullptr ? nullptr : data_ + row * stride_; }
  /// The rows from `first` on.
  Rows from(std::int64_t first) const { return {(*this)[first], stride_}; }
  std::int64_t stride() const { return stride_; }

 private:
  float* data_ = nullptr;
  std::int64_t stride_ = 0;
};

/// Runs worker(next) on LibTorch's threads, when the work repays waking them. next() gives each of `count`
/// indices once, and then nullopt.
template <class Worker>
void parallel_workers(std::int64_t count, std::int64_t multiplies_each, const Worker& worker) {
  constexpr std::int64_t kMinMultiplies = 100'000;
  const std::int64_t grain = 1 + kMinMultiplies / multiplies_each;
  const std::int64_t threads =
      at::in_parallel_region()
          ? 1
          : std::clamp<std::int64_t>((count + grain - 1) / grain, 1, at::get_num_threads());
  if (threads == 1) {
    return worker([count, next = std::int64_t{0}]() mutable {
      return next < count ? std::optional(next++) : std::nullopt;
    });
  }
  WorkStealing work(count, threads);
  at::parallel_for(0, threads, 1,
                   [&](std::int64_t thread, std::int64_t /*end*/) { worker(work.taker(thread)); });
}

/// Calls function(index) for each of `count` indices, through parallel_workers().
template <class Function>
void parallel_for_each(std::int64_t count, std::int64_t multiplies_each, const Function& function) {
  parallel_workers(count, multiplies_each, [&](auto next) {
    while (const auto index = next()) function(*index);
  });
}

}  // namespace tacodca::ops
