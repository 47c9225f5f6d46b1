#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <vector>

namespace tacodca::io {

/// Writes a NumPy file atomically. `values` is row-major.
void write_npy(const std::filesystem::path& path, std::span<const float> values,
               const std::vector<std::int64_t>& shape);

}  // namespace tacodca::io
