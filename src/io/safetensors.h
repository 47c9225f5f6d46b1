#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tacodca::io {

inline constexpr std::size_t kMaxSafetensorsBytes = std::size_t{64} << 30;
inline constexpr std::size_t kMaxSafetensorsHeaderBytes = 100'000'000;  // The format's own limit.

/// A view of one tensor: row-major and little-endian.
struct StoredTensor {
  std::string name;
  std::string dtype;  ///< "F32", "F16", "BF16", "I64", ...
  std::vector<std::int64_t> shape;
  std::span<const std::byte> bytes;
};

/// Writes atomically, and adds a checksum of the tensors and the metadata under the key "checksum".
void write_safetensors(const std::filesystem::path& path, std::span<const StoredTensor> tensors,
                       const std::map<std::string, std::string>& metadata);

/// A whole file in memory, validated, with its checksum verified if it has one. Damage is an InputError.
/// The tensors' bytes are aligned for their type, and live as long as this object or a copy of it.
class SafetensorsFile {
 public:
  explicit SafetensorsFile(const std::filesystem::path& path);
  SafetensorsFile(std::string bytes, const std::filesystem::path& name_for_errors);

  const std::map<std::string, std::string>& metadata() const { return metadata_; }
  /// Sorted by name.
  const std::vector<StoredTensor>& tensors() const { return tensors_; }

 private:
  std::vector<std::shared_ptr<const std::string>> buffers_;
  std::map<std::string, std::string> metadata_;
  std::vector<StoredTensor> tensors_;
};

/// Reads the header alone: this notices a file that was cut off, but does not verify the checksum.
std::map<std::string, std::string> read_safetensors_metadata(const std::filesystem::path& path);

}  // namespace tacodca::io
