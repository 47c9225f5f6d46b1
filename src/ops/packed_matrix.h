#pragma once

// Matmuls on oneDNN's micro-kernels, which LibTorch carries. Its own matmuls go through a BLAS, at
// as little as half the speed, and lay a weight out again each time that it is used.

#include <map>
#include <mutex>

#include "ops/execution_context.h"
#include "ops/rows.h"

namespace tacodca::ops {

/// The right-hand side of matmuls, rounded and laid out once in the order that they read it.
class PackedMatrix {
 public:
  /// matrix: [depth, columns], FP32, with any strides.
  PackedMatrix(const Tensor& matrix, const ExecutionContext& context);

  /// out [rows, columns] = left [rows, depth] * matrix + bias, or += with `accumulate`. `out` sets the rows.
  /// `left` may have any strides. The result depends neither on the other rows nor on the number of threads.
  void multiply(const Tensor& left, const Tensor& out, const Tensor& bias = {},
                bool accumulate = false) const;
  /// multiply() into a new tensor.
  Tensor multiplied(const Tensor& left, const Tensor& bias = {}) const;

  std::int64_t columns() const { return columns_; }

 private:
  void pack(const Tensor& matrix);
  void quantize();
  /// Rounds some rows of `left` into this thread's scratch, one run of kDepthBlock columns after another.
  const void* stage(const Tensor& left, std::int64_t first_row, int rows) const;
  /// sums [rows, kPanelColumns] = staged rows * one panel.
  void multiply_panel(const void* staged, int rows, std::int64_t panel, float* sums) const;

  const kernels::CpuKernels* cpu_;
  MatmulPrecision precision_;
  bool native_bf16_;
  std::int64_t depth_;
  std::int64_t columns_;
  Tensor panels_;  // [panels, padded depth, kPanelColumns]; BF16 interleaves each pair of rows.
  Tensor scales_;  // The scale of each column, for 8-bit weights.
};

/// The values that a PackedMatrix with 8-bit weights multiplies by, in FP32. weight: [out, in].
Tensor rounded_to_int8(const Tensor& weight);

/// Lets each of some tensors be packed once, however often it is multiplied by. They must not change while
/// this lives. Threads may share it.
class PackedWeights {
 public:
  explicit PackedWeights(std::vector<Tensor> constants) : constants_(std::move(constants)) {}

  /// `matrix` as it was packed before, if it is a view of one of the constants.
  PackedMatrix pack(const Tensor& matrix, const ExecutionContext& context);

 private:
  /// A view's address, rows, columns and row stride, and the precision.
  using Key = std::tuple<const void*, std::int64_t, std::int64_t, std::int64_t, amp::Precision, bool>;

  std::vector<Tensor> constants_;
  std::mutex mutex_;
  std::map<Key, PackedMatrix> packed_;
};

/// A PackedMatrix, through the context's PackedWeights if it has them.
inline PackedMatrix pack(const Tensor& matrix, const ExecutionContext& context) {
  return context.packed != nullptr ? context.packed->pack(matrix, context) : PackedMatrix(matrix, context);
}

}  // namespace tacodca::ops
