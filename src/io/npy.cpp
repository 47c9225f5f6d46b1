#include "io/npy.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <string>

#include "io/error.h"
#include "io/file.h"
#include "io/shape.h"

namespace tacodca::io {
namespace {

namespace fs = std::filesystem;

// A file is the magic, a version (2 bytes), the header's length, a Python dictionary, and the values.
constexpr std::string_view kMagic = "\x93NUMPY";
constexpr std::size_t kLengthOffset = kMagic.size() + 2;
constexpr std::size_t kAlignment = 64;

std::string as_tuple(const std::vector<std::int64_t>& shape) {
  return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

}  // namespace

std::string npy_header(const std::vector<std::int64_t>& shape) {
  std::string dictionary =
      fmt::format("{{'descr': '<f4', 'fortran_order': False, 'shape': {}, }}", as_tuple(shape));
  while ((kLengthOffset + 2 + dictionary.size() + 1) % kAlignment != 0) dictionary += ' ';
  dictionary += '\n';

  std::string header(kMagic);
  header += {1, 0, static_cast<char>(dictionary.size() & 0xFF), static_cast<char>(dictionary.size() >> 8)};
  return header + dictionary;
}

void write_npy(const fs::path& path, std::span<const float> values, const std::vector<std::int64_t>& shape) {
  if (byte_count(shape, sizeof(float)) != values.size_bytes())
    throw InputError(path, fmt::format("{} values cannot have the shape {}", values.size(), as_tuple(shape)));
  const std::string header = npy_header(shape);
  const std::array<std::span<const std::byte>, 2> parts{std::as_bytes(std::span(header)),
                                                        std::as_bytes(values)};
  write_file_atomically(path, parts);
}

}  // namespace tacodca::io
