#pragma once

// Hands tensors to kernels, and kernels to threads.

#include "backend/dispatch.h"
#include "ops/torch.h"

namespace tacodca::ops {

/// The rows of an FP32 matrix as pointers; null for an undefined tensor.
class Rows {
 public:
  explicit Rows(const Tensor& matrix) {
    if (!matrix.defined()) return;
    TORCH_CHECK(matrix.is_cpu() && (matrix.size(-1) == 1 || matrix.stride(-1) == 1),
                "kernels need contiguous rows on the host");
    data_ = matrix.data_ptr<float>();
    stride_ = matrix.stride(0);
  }
  float* operator[](std::int64_t row) const { return data_ == nullptr ? nullptr : data_ + row * stride_; }
  std::int64_t stride() const { return stride_; }

 private:
  float* data_ = nullptr;
  std::int64_t stride_ = 0;
};

/// function(begin, end) over `count` work items, on LibTorch's threads when the work repays waking them.
template <class Function>
void parallel_for_ranges(std::int64_t count, std::int64_t multiplies_each, const Function& function) {
  constexpr std::int64_t kLeastMultiplies = 100'000;
  at::parallel_for(0, count, 1 + kLeastMultiplies / multiplies_each, function);
}

/// The same, with function(index).
template <class Function>
void parallel_for_each(std::int64_t count, std::int64_t multiplies_each, const Function& function) {
  parallel_for_ranges(count, multiplies_each, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t index = begin; index < end; ++index) function(index);
  });
}

}  // namespace tacodca::ops
