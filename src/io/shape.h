#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

namespace tacodca::io {

static_assert(std::endian::native == std::endian::little, "Tensor files are read and written as they are.");

inline constexpr std::size_t kMaxDimensions = 32;

/// The bytes that a dense array needs; nothing if the shape is negative, too deep or overflows.
inline std::optional<std::size_t> byte_count(std::span<const std::int64_t> shape, std::size_t element_bytes) {
  if (shape.size() > kMaxDimensions) return std::nullopt;
  auto bytes = static_cast<std::int64_t>(element_bytes);
  for (const std::int64_t size : shape) {
    // An empty array has strides too, so the other sizes must not overflow either.
    if (size < 0 || __builtin_mul_overflow(bytes, std::max<std::int64_t>(size, 1), &bytes))
      return std::nullopt;
  }
  return std::ranges::count(shape, 0) > 0 ? 0 : bytes;
}

}  // namespace tacodca::io
