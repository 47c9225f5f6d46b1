#pragma once

// Runs a kernel body on the threads of one CUDA block. simd_executor.h describes the phases; here each ends
// with a barrier. `Block` is the hardware, or in tests an emulation of it:
//
//   kThreads, kWarp      powers of two, with kWarp at least 4
//   thread()             this thread's index
//   barrier()            __syncthreads
//   exchange(x, mask)    __shfl_xor_sync over the whole warp
//   shared()             the block's shared memory, of shared_floats() values
//   to_half, from_half   between FP32 and the bits of either 16-bit format

#include <cfloat>
#include <cmath>
#include <cstdint>

#include "backend/arguments.h"

namespace tacodca::kernels {

/// The floats that reductions keep at the start of shared memory: one for each warp.
inline constexpr int kReductionFloats = 32;

template <class Block>
class BlockExecutor {
 public:
  using Value = float;

  TACODCA_BODY explicit BlockExecutor(const Block& block) : block_(block) {}

  template <class Function>
  TACODCA_BODY void each(std::int64_t count, const Function& function) const {
    for (std::int64_t index = block_.thread(); index < count; index += kThreads) function(Lane{index});
    block_.barrier();
  }

  template <class Function>
  TACODCA_BODY float sum(int count, const Function& function) const {
    return reduce(count, 0.0F, function, Add());
  }

  template <class Function>
  TACODCA_BODY float max(int count, const Function& function) const {
    return reduce(count, -FLT_MAX, function, [](float a, float b) { return larger(a, b); });
  }

  /// A warp takes a row, so that no row needs a barrier.
  template <class Function>
  TACODCA_BODY void add_row_sums(float* totals, int rows, int count, const Function& function) const {
    for (int row = warp(); row < rows; row += kWarps) {
      float partial = 0;
      for (int index = lane(); index < count; index += kWarp) partial += function(row, Lane{index});
      partial = across_warp(partial, Add());
      if (lane() == 0) totals[row] += partial;
    }
    block_.barrier();
  }

  template <class Function>
  TACODCA_BODY void each_scalar(int count, const Function& function) const {
    each(count, [&](Lane lane) { function(static_cast<int>(lane.index)); });
  }

  TACODCA_BODY void matmul(const Matmul& p) const {
    if (p.rows == 1) {
      split_depth(p);
    } else {
      tile_rows(p);
    }
    block_.barrier();
  }

  TACODCA_BODY static float exp(float x) { return expf(x); }
  TACODCA_BODY static float log(float x) { return logf(x); }
  TACODCA_BODY static float sigmoid(float x) { return 1.0F / (1.0F + expf(-x)); }
  TACODCA_BODY static float tanh(float x) { return tanhf(x); }
  TACODCA_BODY static float larger(float a, float b) { return a < b ? b : a; }
  TACODCA_BODY static float zero_under(float test, float limit, float value) {
    return test < limit ? 0.0F : value;
  }

 private:
  static constexpr int kThreads = Block::kThreads;
  static constexpr int kWarp = Block::kWarp;
  static constexpr int kWarps = kThreads / kWarp;
  static_assert(kWarps <= kReductionFloats);

  struct Lane {
    std::int64_t index;
    TACODCA_BODY float load(const float* row) const { return row[index]; }
    TACODCA_BODY void store(float* row, float value) const { row[index] = value; }
  };
  struct Add {
    TACODCA_BODY float operator()(float a, float b) const { return a + b; }
  };

  TACODCA_BODY int warp() const { return block_.thread() / kWarp; }
  TACODCA_BODY int lane() const { return block_.thread() % kWarp; }

  /// Combines the lanes that are a multiple of `apart` apart. Each of them gets the result.
  template <class Combine>
  TACODCA_BODY float across_warp(float value, const Combine& combine, int apart = 1) const {
    for (int mask = kWarp / 2; mask >= apart; mask /= 2) value = combine(value, block_.exchange(value, mask));
    return value;
  }

  template <class Function, class Combine>
  TACODCA_BODY float reduce(int count, float identity, const Function& function,
                            const Combine& combine) const {
    float partial = identity;
    for (int index = block_.thread(); index < count; index += kThreads)
      partial = combine(partial, function(Lane{index}));
    partial = across_warp(partial, combine);
    if (lane() == 0) block_.shared()[warp()] = partial;
    block_.barrier();
    float total = identity;
    for (int other = 0; other < kWarps; ++other) total = combine(total, block_.shared()[other]);
    block_.barrier();
    return total;
  }

  /// One row has too few columns to hide the latency of global memory, so four threads share each.
  TACODCA_BODY void split_depth(const Matmul& p) const {
    constexpr int kParts = 4;
    constexpr int kColumnsPerWarp = kWarp / kParts;
    const int part = lane() / kColumnsPerWarp;
    for (int first = warp() * kColumnsPerWarp; first < p.columns; first += kThreads / kParts) {
      const int column = first + lane() % kColumnsPerWarp;
      const int depth = column < p.columns ? p.depth : 0;
      float sum = 0;
      for (int k = part; k < depth; k += kParts)
        sum += p.left[k * p.left_step] * p.right[k * p.right_stride + column];
      sum = across_warp(sum, Add(), kColumnsPerWarp);
      if (part == 0 && column < p.columns) p.out[column] = p.accumulate ? p.out[column] + sum : sum;
    }
  }

  /// A thread takes four rows of one column, which share their loads of `right`.
  TACODCA_BODY void tile_rows(const Matmul& p) const {
    constexpr int kRows = 4;
    const int tiles = (p.rows + kRows - 1) / kRows * p.columns;
    for (int tile = block_.thread(); tile < tiles; tile += kThreads) {
      const int first = tile / p.columns * kRows;
      const int column = tile % p.columns;
      float sums[kRows] = {};  // NOLINT(modernize-avoid-c-arrays): these stay in registers.
      for (int k = 0; k < p.depth; ++k) {
        const float right = p.right[k * p.right_stride + column];
        for (int i = 0; i < kRows; ++i) {
          const int row = first + i < p.rows ? first + i : first;
          sums[i] += p.left[row * p.left_stride + k * p.left_step] * right;
        }
      }
      for (int i = 0; i < kRows; ++i) {
        if (first + i >= p.rows) continue;
        float& out = p.out[(first + i) * p.out_stride + column];
        out = p.accumulate ? out + sums[i] : sums[i];
      }
    }
  }

  const Block& block_;
};

}  // namespace tacodca::kernels
