#pragma once

// Matmuls by a panel of weights in 8 or 16 bits. The panel holds pairs of rows side by side, as bytes, as
// 16-bit integers, or as BF16 in 32-bit words. A processor multiplies twice as many 16-bit integers as
// floats, and few rows are bound by reading the panel.

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <type_traits>

#include "backend/simd_executor.h"

namespace tacodca::kernels {

template <class Executor>
class NarrowMatmul {
 public:
  static float quantize(const float* from, std::int16_t* to, int count) {
    constexpr float kLeastNorm = 1e-18F;
    const float squares = Executor().sum(count, [&](auto lane) { return lane.load(from) * lane.load(from); });
    const float unit = (std::sqrt(squares) + kLeastNorm) / kInt16Norm;
    // The low bits of this sum are the nearest integer. For NaN they are arbitrary, and the unit is NaN.
    constexpr float kShift = 0x1.8p23F;
    const float scale = 1 / unit;
    for (int index = 0; index < count; ++index)
      to[index] = static_cast<std::int16_t>(std::bit_cast<std::int32_t>(from[index] * scale + kShift));
    if (count % 2 == 1) to[count] = 0;
    return unit;
  }

  /// sums[rows, kPanelColumns] = left * panel[depth, kPanelColumns]. Only BF16 can accumulate.
  template <class Stored>
  static void multiply(const Matmul& matmul, const Stored* panel) {
#if defined(__AVX512F__)
    if (!kIsBf16<Stored> && __builtin_cpu_supports("avx512vnni")) return rows_from<6, true>(matmul, panel, 0);
#endif
    rows_from<6, false>(matmul, panel, 0);
  }

 private:
  using Value = typename Executor::Value;
  using Words = xsimd::batch<std::int32_t, typename Value::arch_type>;
  static constexpr int kLanes = Executor::kLanes;
  template <class Stored>
  static constexpr bool kIsBf16 = sizeof(Stored) == 4;
  /// The stored values that a pair of weights takes.
  template <class Stored>
  static constexpr int kPair = kIsBf16<Stored> ? 1 : 2;

  /// Each lane gets a column's two weights as 16 bits each. Compilers widen bytes in three steps where the
  /// instruction sets need one.
  template <class Stored>
  static Words load_pairs(const Stored* pairs) {
    std::array<std::int16_t, 2 * kLanes> halves;
    if constexpr (sizeof(Stored) > 1) {
      std::memcpy(halves.data(), pairs, sizeof(halves));
    } else {
#if defined(__AVX512F__)
      return _mm512_cvtepi8_epi16(_mm256_loadu_si256(reinterpret_cast<const __m256i*>(pairs)));
#elif defined(__AVX2__)
      return _mm256_cvtepi8_epi16(_mm_loadu_si128(reinterpret_cast<const __m128i*>(pairs)));
#else
      std::copy_n(pairs, halves.size(), halves.begin());
#endif
    }
    return std::bit_cast<Words>(halves);
  }

  /// Adds the products of both halves of each lane.
  template <bool kVnni>
  static Words add_products(Words sum, Words a, Words b) {
#if defined(__AVX512F__)
    if constexpr (!kVnni) return sum + Words(_mm512_madd_epi16(a, b));
    // In assembly, so that the rest of this instruction set's kernels need no VNNI.
    asm("vpdpwssd %2, %1, %0" : "+v"(sum.data) : "v"(a.data), "v"(b.data));
    return sum;
#elif defined(__AVX2__)
    // In assembly, since GCC would make all the products first, and so run out of registers.
    __m256i products;
    asm volatile("vpmaddwd %3, %2, %1; vpaddd %1, %0, %0"
                 : "+x"(sum.data), "=&x"(products)
                 : "x"(a.data), "x"(b.data));
    return sum;
#elif defined(__SSE2__)
    return sum + Words(_mm_madd_epi16(a, b));
#else
    return sum + (a << 16 >> 16) * (b << 16 >> 16) + (a >> 16) * (b >> 16);
#endif
  }

  /// Takes as many columns at once as leave the sums in registers.
  template <int kRows, bool kVnni, class Stored>
  static void rows_from(const Matmul& p, const Stored* panel, int row) {
    constexpr unsigned kSums = kLanes == 16 ? 24 : 12;
    constexpr int kVectors = std::min<int>(kPanelColumns / kLanes, std::bit_floor(kSums / kRows));
    for (; row + kRows <= p.rows; row += kRows) columns_from<kRows, kVectors, kVnni>(p, panel, row, 0);
    if constexpr (kRows > 1) rows_from<(kRows + 1) / 2, kVnni>(p, panel, row);
  }

  template <int kRows, int kVectors, bool kVnni, class Stored>
  static void columns_from(const Matmul& p, const Stored* panel, int row, int column) {
    for (; p.columns - column > (kVectors > 2 ? kVectors * kLanes / 2 : 0); column += kVectors * kLanes) {
      const auto out = [&](int i) {
        return p.out + (row + i / kVectors) * kPanelColumns + column + i % kVectors * kLanes;
      };
      tile<kRows, kVectors, kVnni>(p, p.left + row * p.left_stride, panel + column * kPair<Stored>, out);
    }
    if constexpr (kVectors > 2) columns_from<kRows, kVectors / 2, kVnni>(p, panel, row, column);
  }

  template <int kRows, int kVectors, bool kVnni, class Stored, class Out>
  static void tile(const Matmul& p, const float* left, const Stored* weights, const Out& out) {
    std::conditional_t<kIsBf16<Stored>, Value, Words> sums[kRows * kVectors];  // NOLINT(*-avoid-c-arrays)
#pragma GCC unroll 24
    for (int i = 0; i < kRows * kVectors; ++i) {
      sums[i] = 0;
      if constexpr (kIsBf16<Stored>) sums[i] = p.accumulate ? Value::load_unaligned(out(i)) : Value(0.0F);
    }
    for (int k = 0; k < p.depth;
         k += 2, weights += kPair<Stored> * kPanelColumns, left += 2 / kPair<Stored>) {
      // BF16 takes the even row and then the odd one.
#pragma GCC unroll 48
      for (int n = 0; n < kRows * kVectors * 2 / kPair<Stored>; ++n) {
        const int i = n % (kRows * kVectors), odd = n / (kRows * kVectors);
        const Words pairs = load_pairs(weights + i % kVectors * kLanes * kPair<Stored>);
        const float* own = left + i / kVectors * p.left_stride + odd;
        if constexpr (kIsBf16<Stored>) {
          const auto weight = std::bit_cast<Value>(odd == 0 ? pairs << 16 : pairs & Words(-0x10000));
          sums[i] = xsimd::fma(Value(*own), weight, sums[i]);
        } else {
          std::int32_t both = 0;
          std::memcpy(&both, own, sizeof(both));
          sums[i] = add_products<kVnni>(sums[i], Words(both), pairs);
        }
      }
    }
#pragma GCC unroll 24
    for (int i = 0; i < kRows * kVectors; ++i) xsimd::batch_cast<float>(sums[i]).store_unaligned(out(i));
  }
};

}  // namespace tacodca::kernels
