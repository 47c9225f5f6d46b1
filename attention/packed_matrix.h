#pragma once

#include "attention/kernels/dispatch.h"
#include "attention/torch.h"

namespace tacodca::attention {

/// The rows of an FP32 matrix as pointers; null for an undefined tensor.
class Rows {
 public:
  explicit Rows(const Tensor& matrix) {
    if (!matrix.defined()) return;
    TORCH_CHECK(matrix.size(-1) == 1 || matrix.stride(-1) == 1, "kernels need contiguous rows");
    data_ = matrix.data_ptr<float>();
    stride_ = matrix.stride(0);
  }
  float* operator[](std::int64_t row) const { return data_ == nullptr ? nullptr : data_ + row * stride_; }
  std::int64_t stride() const { return stride_; }

 private:
  float* data_ = nullptr;
  std::int64_t stride_ = 0;
};

/// function(index) for each of `count` pieces, on LibTorch's threads when the work repays waking them.
template <class Function>
void for_each_piece(std::int64_t count, std::int64_t multiplies_each, const Function& function) {
  constexpr std::int64_t kLeastMultiplies = 100'000;
  at::parallel_for(0, count, 1 + kLeastMultiplies / multiplies_each, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t index = begin; index < end; ++index) function(index);
  });
}

/// The right-hand side of many products with few rows, laid out once in the order that they read it.
/// A general product would do that again at every step, which takes as long as the arithmetic.
class PackedMatrix {
 public:
  /// matrix: [depth, columns], with any strides.
  explicit PackedMatrix(const Tensor& matrix);

  /// out [rows, columns] = left [rows, depth] * matrix, or += with `accumulate`. `out` sets the rows.
  void multiply(const Tensor& left, const Tensor& out, bool accumulate = false) const;
  std::int64_t columns() const { return columns_; }

 private:
  std::int64_t columns_;
  Tensor panels_;  // [panels, depth, two vectors]
};

}  // namespace tacodca::attention
