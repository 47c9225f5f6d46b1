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
  /// The same without tensors, whose bookkeeping would cost more than a decoder step's arithmetic.
  void multiply(std::int64_t rows, Rows left, Rows out, const float* bias, bool accumulate) const {
    multiply(rows, {left[0], left.stride(), 1}, out, bias, accumulate);
  }
  /// multiply() into a new tensor.
  Tensor multiplied(const Tensor& left, const Tensor& bias = {}) const;

  std::int64_t columns() const { return columns_; }

 private:
  struct Strided {
    const float* data;
    std::int64_t stride;
    std::int64_t step;  ///< The stride between columns.
  };

  void pack(const Tensor& matrix);
  void quantize();
  void multiply(std::int64_t rows, Strided left, Rows out, const float* bias, bool accumulate) const;
  /// Rounds some rows of `left` into this thread's scratch, one run of kDepthBlock columns after another.
  const void* stage(Strided left, int rows) const;
  /// The same as whole rows of integers. `units` gets each row's.
  const void* stage_integers(Strided left, int rows, float* units) const;
  /// sums [rows, kPanelColumns] = staged rows * one panel.
  void multiply_panel(const void* staged, int rows, std::int64_t panel, float* sums) const;

  const kernels::CpuKernels* cpu_;
  MatmulPrecision precision_;
  bool native_bf16_;
  std::int64_t depth_;
  std::int64_t columns_;
  Tensor panels_;  // [panels, padded depth, kPanelColumns]; narrow types interleave each pair of rows.
  Tensor scales_;  // The scale of each column, for integers.
};

/// The values, in FP32, that each row has once a PackedMatrix has rounded it to such integers.
Tensor rounded_to(Integers integers, const Tensor& rows);

/// Lets each of some tensors be packed once, however often it is multiplied by. They must not change while
/// this lives. Threads may share it.
class PackedWeights {
 public:
  explicit PackedWeights(std::vector<Tensor> constants) : constants_(std::move(constants)) {}

  /// `matrix` as it was packed before, if it is a view of one of the constants.
  PackedMatrix pack(const Tensor& matrix, const ExecutionContext& context);

 private:
  /// A view's address, rows, columns and row stride, and the precision.
  using Key = std::tuple<const void*, std::int64_t, std::int64_t, std::int64_t, amp::Precision, Integers>;

  std::vector<Tensor> constants_;
  std::mutex mutex_;
  std::map<Key, PackedMatrix> packed_;
};

/// A PackedMatrix, through the context's PackedWeights if it has them.
inline PackedMatrix pack(const Tensor& matrix, const ExecutionContext& context) {
  return context.packed != nullptr ? context.packed->pack(matrix, context) : PackedMatrix(matrix, context);
}

}  // namespace tacodca::ops
