#pragma once

// Runs a kernel body on the SIMD lanes of one core.
//
// A body is a sequence of phases: each, sum, max, add_row_sums and matmul. In one, the elements are
// independent; a phase may read whatever earlier phases wrote. A phase's function gets a lane, whose load(p)
// and store(p, value) touch p[index].

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <limits>
#include <xsimd/xsimd.hpp>

#include "backend/arguments.h"

namespace tacodca::kernels {

template <class Arch>
class SimdExecutor {
 public:
  using Value = xsimd::batch<float, Arch>;
  static constexpr int kLanes = Value::size;

  template <class Function>
  void each(std::int64_t count, const Function& function) const {
    std::int64_t index = 0;
    for (; index + kLanes <= count; index += kLanes) function(Lane<true>{index, kLanes});
    if (index < count) function(Lane<false>{index, static_cast<int>(count - index)});
  }

  template <class Function>
  float sum(int count, const Function& function) const {
    return reduce(count, 0.0F, function, [](auto a, auto b) { return a + b; });
  }

  template <class Function>
  float max(int count, const Function& function) const {
    return reduce(count, std::numeric_limits<float>::lowest(), function,
                  [](auto a, auto b) { return larger(a, b); });
  }

  /// Adds to each of `totals` the sum of function(row, lane) over `count` elements.
  template <class Function>
  void add_row_sums(float* totals, int rows, int count, const Function& function) const {
    for (int row = 0; row < rows; ++row)
      totals[row] += sum(count, [&](auto lane) { return function(row, lane); });
  }

  /// Calls function(index) for work that does not suit vectors.
  template <class Function>
  void each_scalar(int count, const Function& function) const {
    for (int index = 0; index < count; ++index) function(index);
  }

  /// Every element is summed in depth order, so a row's result does not depend on the rows beside it.
  void matmul(const Matmul& p) const {
    int column = 0;
    if (p.rows == 1) {  // One row needs many columns at once to hide the latency of a multiply-add.
      for (; column + 8 * kLanes <= p.columns; column += 8 * kLanes) tile<1, 8, true>(p, 0, column);
    }
    for (; column + 2 * kLanes <= p.columns; column += 2 * kLanes) strip<2, true>(p, column);
    for (; column + kLanes <= p.columns; column += kLanes) strip<1, true>(p, column);
    if (column < p.columns) strip<1, false>(p, column);
  }

  static Value exp(Value x) { return xsimd::exp(x); }
  static Value log(Value x) { return xsimd::log(x); }
  static Value sigmoid(Value x) { return Value(1.0F) / (Value(1.0F) + exp(-x)); }
  static Value tanh(Value x) { return Value(1.0F) - Value(2.0F) / (Value(1.0F) + exp(x + x)); }
  static Value larger(Value a, Value b) { return xsimd::select(a < b, b, a); }
  static float larger(float a, float b) { return a < b ? b : a; }
  /// `value`, but zero where `test` is under `limit`.
  static Value zero_under(Value test, float limit, Value value) {
    return xsimd::select(test < Value(limit), Value(0.0F), value);
  }

  /// Rounds to nearest even, with the format's own overflow and underflow.
  static Value round(Value x, Rounding rounding) {
    if (rounding == Rounding::kNone) return x;
    if (rounding == Rounding::kBFloat16) {
      using Bits = xsimd::batch<std::uint32_t, Arch>;
      const auto bits = std::bit_cast<Bits>(x);
      const Bits rounded = (bits + Bits(0x7FFFU) + ((bits >> 16) & Bits(1U))) & Bits(0xFFFF0000U);
      return xsimd::select(xsimd::isnan(x), x, std::bit_cast<Value>(rounded));
    }
    // Adding 2^13 times the value's power of two pushes the 13 spare bits out of the mantissa.
    const Value infinity(std::numeric_limits<float>::infinity());
    const Value shift =
        xsimd::min(xsimd::max(x & infinity, Value(0x1p-14F)), Value(0x1p16F)) * Value(0x1p13F);
    const Value size = (xsimd::abs(x) + shift) - shift;
    return xsimd::select(size > Value(65504.0F), infinity, size) | (x & Value(-0.0F));
  }

 private:
  template <bool kWhole>
  struct Lane {
    std::int64_t index;
    int count;

    Value load(const float* row) const {
      if constexpr (kWhole) return Value::load_unaligned(row + index);
      std::array<float, kLanes> part;
      for (int lane = 0; lane < kLanes; ++lane) part[lane] = lane < count ? row[index + lane] : 0.0F;
      return Value::load_unaligned(part.data());
    }
    void store(float* row, Value value) const {
      if constexpr (kWhole) return value.store_unaligned(row + index);
      std::array<float, kLanes> part;
      value.store_unaligned(part.data());
      for (int lane = 0; lane < kLanes; ++lane) {
        if (lane < count) row[index + lane] = part[lane];
      }
    }
  };

  template <class Function, class Combine>
  static float reduce(int count, float identity, const Function& function, const Combine& combine) {
    Value partial(identity);
    int index = 0;
    for (; index + kLanes <= count; index += kLanes) {
      partial = combine(partial, function(Lane<true>{index, kLanes}));
    }
    std::array<float, kLanes> lanes;
    partial.store_unaligned(lanes.data());
    float total = identity;
    for (const float lane : lanes) total = combine(total, lane);
    if (index < count) {
      function(Lane<false>{index, count - index}).store_unaligned(lanes.data());
      for (int lane = 0; lane < count - index; ++lane) total = combine(total, lanes[lane]);
    }
    return total;
  }

  /// All rows of a few columns, in even tiles of at most six rows: twelve sums fill AVX2's registers.
  template <int kVectors, bool kWhole>
  static void strip(const Matmul& p, int column) {
    int row = 0;
    for (int tiles = (p.rows + 5) / 6; tiles > 0; --tiles) {
      const int rows = (p.rows - row + tiles - 1) / tiles;
      constexpr std::array kTiles{tile<1, kVectors, kWhole>, tile<2, kVectors, kWhole>,
                                  tile<3, kVectors, kWhole>, tile<4, kVectors, kWhole>,
                                  tile<5, kVectors, kWhole>, tile<6, kVectors, kWhole>};
      kTiles[rows - 1](p, row, column);
      row += rows;
    }
  }

  template <int kRows, int kVectors, bool kWhole>
  static void tile(const Matmul& p, int row, int column) {
    const Lane<kWhole> lane{column, p.columns - column};
    const float* left = p.left + row * p.left_stride;
    const float* right = p.right;
    float* out = p.out + row * p.out_stride;
    const std::int64_t left_stride = p.left_stride;
    const std::int64_t out_stride = p.out_stride;

    std::array<Value, kRows * kVectors> sums;
#pragma GCC unroll 12
    for (int i = 0; i < kRows * kVectors; ++i) {
      sums[i] =
          p.accumulate ? lane.load(out + i / kVectors * out_stride + i % kVectors * kLanes) : Value(0.0F);
    }
    for (int k = 0; k < p.depth; ++k, left += p.left_step, right += p.right_stride) {
#pragma GCC unroll 12
      for (int i = 0; i < kRows * kVectors; ++i) {
        sums[i] = xsimd::fma(Value(left[i / kVectors * left_stride]),
                             lane.load(right + i % kVectors * kLanes), sums[i]);
      }
    }
#pragma GCC unroll 12
    for (int i = 0; i < kRows * kVectors; ++i) {
      lane.store(out + i / kVectors * out_stride + i % kVectors * kLanes, sums[i]);
    }
  }
};

}  // namespace tacodca::kernels
