#pragma once

// Moves blocks of matrices into and out of the layouts that the matmul's micro-kernels read.

#include <algorithm>
#include <array>
#include <utility>

#include "backend/simd_executor.h"

namespace tacodca::kernels {

template <class Executor>
class Blocks {
 public:
  static void copy(const Block block) {
    if (block.from_step == 1) {
      // Rows are too short and far apart for the processor to foresee. A panel's next tile is to the right.
      const std::int64_t ahead = block.columns <= kPanelColumns ? 2 * kPanelColumns : 2 * block.from_stride;
      const Rounding rounding = block.rounding;
      for (int row = 0; row < block.rows; ++row) {
        const float* from = block.from + row * block.from_stride;
        float* to = block.to + row * block.to_stride;
        Executor().each(block.columns, [&](auto lane) {
          __builtin_prefetch(from + lane.index + ahead);
          lane.store(to, Executor::round(lane.load(from), rounding));
        });
      }
      return;
    }
    for (int column = 0; column < block.columns; column += kLanes) {
      for (int row = 0; row < block.rows; row += kLanes) {
        transpose(block, row, column, std::min(kLanes, block.rows - row),
                  std::min(kLanes, block.columns - column));
      }
    }
  }

  static void finish(const Block block, const Finish finish) {
    for (int row = 0; row < block.rows; ++row) {
      const float* from = block.from + row * block.from_stride;
      float* to = block.to + row * block.to_stride;
      const Value row_scale(finish.scale ? finish.row_scale[row] : 1);
      Executor().each(block.columns, [&](auto lane) {
        __builtin_prefetch(to + lane.index + kPanelColumns, /*for writing*/ 1);
        Value value = Executor::round(lane.load(from), block.rounding);
        if (finish.scale) value *= row_scale * lane.load(finish.scale);
        if (finish.bias) value += lane.load(finish.bias);
        lane.store(to, finish.accumulate ? value + lane.load(to) : value);
      });
    }
  }

 private:
  using Value = typename Executor::Value;
  static constexpr int kLanes = Executor::kLanes;

  /// Lanes i and i + kLanes / 2 of a vector hold neighbours after this; log2(kLanes) rounds transpose a
  /// square.
  template <int kFirst, int... kIndex>
  static Value zip(Value a, Value b, std::integer_sequence<int, kIndex...> /*lanes*/) {
    return __builtin_shufflevector(a.data, b.data, (kFirst + kIndex / 2 + kIndex % 2 * kLanes)...);
  }

  static void transpose(const Block& block, int first_row, int first_column, int rows, int columns) {
    const float* from = block.from + first_row * block.from_stride + first_column * block.from_step;
    float* to = block.to + first_row * block.to_stride + first_column;
    std::array<Value, kLanes> square;
    if (rows < kLanes || columns < kLanes || block.from_stride != 1) {
      for (int row = 0; row < rows; ++row, to += block.to_stride) {
        for (int column = 0; column < columns; ++column)
          to[column] = from[row * block.from_stride + column * block.from_step];
        Executor().each(columns,
                        [&](auto lane) { lane.store(to, Executor::round(lane.load(to), block.rounding)); });
      }
      return;
    }
#pragma GCC unroll 16
    for (int i = 0; i < kLanes; ++i) {
      __builtin_prefetch(from + (i + kLanes) * block.from_step);
      square[i] = Value::load_unaligned(from + i * block.from_step);
    }
#pragma GCC unroll 4
    for (int done = 1; done < kLanes; done *= 2) {
      const std::array<Value, kLanes> before = square;
      constexpr auto kEach = std::make_integer_sequence<int, kLanes>();
#pragma GCC unroll 8
      for (int i = 0; i < kLanes / 2; ++i) {
        square[2 * i] = zip<0>(before[i], before[i + kLanes / 2], kEach);
        square[2 * i + 1] = zip<kLanes / 2>(before[i], before[i + kLanes / 2], kEach);
      }
    }
#pragma GCC unroll 16
    for (int i = 0; i < kLanes; ++i)
      Executor::round(square[i], block.rounding).store_unaligned(to + i * block.to_stride);
  }
};

}  // namespace tacodca::kernels
