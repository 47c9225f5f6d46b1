#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string_view>
#include <vector>

namespace tacodca::io {

inline constexpr std::size_t kMaxNpyBytes = std::size_t{4} << 30;

/// Row-major float32 values.
struct NpyArray {
  std::vector<std::int64_t> shape;
  std::vector<float> values;
};

/// Writes a NumPy file atomically. `values` is row-major.
void write_npy(const std::filesystem::path& path, std::span<const float> values,
               const std::vector<std::int64_t>& shape);

/// Reads a float32 NumPy file, in C or Fortran order. Anything else is an InputError.
NpyArray read_npy(const std::filesystem::path& path);
NpyArray parse_npy(std::string_view bytes, const std::filesystem::path& name_for_errors);

}  // namespace tacodca::io
