#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace tacodca::io {

/// What goes before the row-major float32 values of a NumPy file.
std::string npy_header(const std::vector<std::int64_t>& shape);

/// Writes a NumPy file atomically. `values` is row-major.
void write_npy(const std::filesystem::path& path, std::span<const float> values,
               const std::vector<std::int64_t>& shape);

}  // namespace tacodca::io
