#pragma once

#include <cstdint>

namespace tacodca::kernels {

/// Multiplies each value by 0 or 1 / (1 - rate), as a pure function of `key` and its index.
class DropoutRow {
 public:
  constexpr DropoutRow(std::uint64_t key, float rate)
      : key_(key), threshold_(static_cast<std::int32_t>(rate * 0x1p24F)), kept_(1.0F / (1.0F - rate)) {}

  /// A counter-based generator: two rounds of multiply and shift, which the compiler vectorises.
  constexpr float operator()(float value, int index) const {
    std::uint32_t bits = static_cast<std::uint32_t>(key_) + static_cast<std::uint32_t>(index) * 0x9E3779B9U;
    bits = (bits ^ (bits >> 16)) * 0x85EBCA6BU + static_cast<std::uint32_t>(key_ >> 32);
    bits = (bits ^ (bits >> 13)) * 0xC2B2AE35U;
    return value * kept_ * static_cast<float>(static_cast<std::int32_t>(bits >> 8) >= threshold_);
  }

 private:
  std::uint64_t key_;
  std::int32_t threshold_;
  float kept_;
};

/// `to` is contiguous, and each row has its own key.
struct DropoutMatrix {
  const float* from;
  std::int64_t from_stride;
  float* to;
  const std::int64_t* keys;
  std::int64_t rows;
  int width;
  float rate;
};

constexpr void drop_element(const DropoutMatrix& m, std::int64_t row, int column) {
  m.to[row * m.width + column] =
      DropoutRow(m.keys[row], m.rate)(m.from[row * m.from_stride + column], column);
}

}  // namespace tacodca::kernels
