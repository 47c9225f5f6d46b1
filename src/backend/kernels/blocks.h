#pragma once

// Moves blocks of matrices into and out of the layouts that the matmul's micro-kernels read.

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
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
      Executor().each(block.columns, [&](auto lane) {
        __builtin_prefetch(to + lane.index + kPanelColumns, /*for writing*/ 1);
        Value value = Executor::round(lane.load(from), block.rounding);
        if (finish.scale) value *= lane.load(finish.scale);
        if (finish.bias) value += lane.load(finish.bias);
        lane.store(to, finish.accumulate ? value + lane.load(to) : value);
      });
    }
  }

  /// sums[rows, kPanelColumns] = left * panel[depth, kPanelColumns], or += with `accumulate`. The panel holds
  /// bytes, or pairs of BF16 rows, and is widened in registers, since few rows are bound by reading it.
  template <class Stored>
  static void multiply_narrow(const Matmul& matmul, const Stored* panel) {
    int row = 0;
    for (; row + 6 <= matmul.rows; row += 6) narrow_rows<6>(matmul, panel, row);
    for (; row + 3 <= matmul.rows; row += 3) narrow_rows<3>(matmul, panel, row);
    if (row + 2 == matmul.rows) narrow_rows<2>(matmul, panel, row);
    if (row + 1 == matmul.rows) narrow_rows<1>(matmul, panel, row);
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

  /// Compilers widen bytes in three steps where the instruction sets need one.
  static Value widen(const std::int8_t* pair_of_rows, int row) {
    const std::int8_t* bytes = pair_of_rows + row * kPanelColumns;
#if defined(__AVX512F__)
    return _mm512_cvtepi32_ps(_mm512_cvtepi8_epi32(_mm_loadu_si128(reinterpret_cast<const __m128i*>(bytes))));
#elif defined(__AVX2__)
    return _mm256_cvtepi32_ps(_mm256_cvtepi8_epi32(_mm_loadl_epi64(reinterpret_cast<const __m128i*>(bytes))));
#else
    std::array<float, kLanes> values;
    std::copy_n(bytes, kLanes, values.begin());
    return Value::load_unaligned(values.data());
#endif
  }

  static Value widen(const std::uint32_t* pair_of_rows, int row) {
    const auto bits = xsimd::batch<std::uint32_t, typename Value::arch_type>::load_unaligned(pair_of_rows);
    return std::bit_cast<Value>(row == 0 ? bits << 16 : bits & 0xFFFF0000U);
  }

  /// Takes as many columns at once as leave the sums in registers.
  template <int kRows, class Stored>
  static void narrow_rows(const Matmul& p, const Stored* panel, int row) {
    constexpr unsigned kSums = kLanes == 16 ? 24 : 12;
    constexpr int kVectors = std::min<int>(kPanelColumns / kLanes, std::bit_floor(kSums / kRows));
    constexpr int kPairStride = sizeof(Stored) == 1 ? 2 * kPanelColumns : kPanelColumns;
    const float* left = p.left + row * p.left_stride;
    for (int column = 0; column < p.columns; column += kVectors * kLanes) {
      const auto out = [&](int i) {
        return p.out + (row + i / kVectors) * kPanelColumns + column + i % kVectors * kLanes;
      };
      std::array<Value, kRows * kVectors> sums;
#pragma GCC unroll 24
      for (int i = 0; i < kRows * kVectors; ++i)
        sums[i] = p.accumulate ? Value::load_unaligned(out(i)) : Value(0.0F);
      const Stored* weights = panel + column;
      for (int k = 0; k < p.depth; k += 2, weights += kPairStride) {
#pragma GCC unroll 48
        for (int n = 0; n < 2 * kRows * kVectors; ++n) {
          const int i = n % (kRows * kVectors), odd = n / (kRows * kVectors);
          sums[i] = xsimd::fma(Value(left[i / kVectors * p.left_stride + k + odd]),
                               widen(weights + i % kVectors * kLanes, odd), sums[i]);
        }
      }
#pragma GCC unroll 24
      for (int i = 0; i < kRows * kVectors; ++i) sums[i].store_unaligned(out(i));
    }
  }
};

}  // namespace tacodca::kernels
