#include "io/npy.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <optional>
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

std::string_view skip(std::string_view text, std::string_view characters) {
  return text.substr(std::min(text.size(), text.find_first_not_of(characters)));
}

/// The dictionary from the value of `key` onwards; empty if the key is missing.
std::string_view value_of(std::string_view dictionary, std::string_view key) {
  const std::size_t position = dictionary.find(key);
  if (position == std::string_view::npos) return {};
  return skip(dictionary.substr(position + key.size()), "'\": ");
}

std::optional<std::vector<std::int64_t>> parse_shape(std::string_view text) {
  if (!text.starts_with('(')) return std::nullopt;
  std::vector<std::int64_t> shape;
  // Python 2 wrote an L after long integers.
  for (text = skip(text.substr(1), " "); !text.starts_with(')'); text = skip(text, "L, ")) {
    std::int64_t size = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), size);
    if (error != std::errc() || shape.size() == kMaxDimensions) return std::nullopt;
    shape.push_back(size);
    text.remove_prefix(end - text.data());
  }
  return shape;
}

std::vector<float> to_row_major(const NpyArray& column_major) {
  std::vector<float> result(column_major.values.size());
  for (std::size_t source = 0; source < result.size(); ++source) {
    std::size_t rest = source;
    std::size_t target = 0;
    for (const std::int64_t size : column_major.shape) {
      target = target * size + rest % size;
      rest /= size;
    }
    result[target] = column_major.values[source];
  }
  return result;
}

}  // namespace

void write_npy(const fs::path& path, std::span<const float> values, const std::vector<std::int64_t>& shape) {
  const std::string sizes = fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
  if (byte_count(shape, sizeof(float)) != values.size_bytes()) {
    throw InputError(path, fmt::format("{} values cannot have the shape {}", values.size(), sizes));
  }
  std::string dictionary = fmt::format("{{'descr': '<f4', 'fortran_order': False, 'shape': {}, }}", sizes);
  while ((kLengthOffset + 2 + dictionary.size() + 1) % kAlignment != 0) dictionary += ' ';
  dictionary += '\n';

  std::string header(kMagic);
  header += {1, 0, static_cast<char>(dictionary.size() & 0xFF), static_cast<char>(dictionary.size() >> 8)};
  header += dictionary;
  const std::array<std::span<const std::byte>, 2> parts{std::as_bytes(std::span(header)),
                                                        std::as_bytes(values)};
  write_file_atomically(path, parts);
}

NpyArray parse_npy(std::string_view bytes, const fs::path& name_for_errors) {
  const auto failure = [&](const std::string& message) { return InputError(name_for_errors, message); };
  if (!bytes.starts_with(kMagic)) throw failure("is not a NumPy .npy file; save it with numpy.save");
  if (bytes.size() < kLengthOffset + 4) throw failure("is cut off inside its header");
  const int version = static_cast<unsigned char>(bytes[kMagic.size()]);
  if (version < 1 || version > 3) throw failure(fmt::format("has the unknown .npy version {}", version));

  const std::size_t length_bytes = version == 1 ? 2 : 4;
  std::uint32_t length = 0;
  std::memcpy(&length, bytes.data() + kLengthOffset, length_bytes);
  bytes.remove_prefix(kLengthOffset + length_bytes);
  if (length > bytes.size()) throw failure("is cut off inside its header");
  const std::string_view dictionary = bytes.substr(0, length);
  const std::string_view data = bytes.substr(length);

  const std::string_view order = value_of(dictionary, "fortran_order");
  const auto shape = parse_shape(value_of(dictionary, "shape"));
  const auto expected_bytes = shape ? byte_count(*shape, sizeof(float)) : std::nullopt;
  if (!expected_bytes || !(order.starts_with("True") || order.starts_with("False"))) {
    throw failure("has a damaged header; save it again");
  }
  if (!value_of(dictionary, "descr").starts_with("<f4")) {
    throw failure("does not hold float32 values; convert it with array.astype(\"<f4\")");
  }
  if (data.size() != *expected_bytes) {
    throw failure(fmt::format("is cut off or damaged: the shape ({}) needs {} bytes, and there are {}",
                              fmt::join(*shape, ", "), *expected_bytes, data.size()));
  }

  NpyArray array{*shape, std::vector<float>(data.size() / sizeof(float))};
  std::ranges::copy(data, reinterpret_cast<char*>(array.values.data()));
  if (order.starts_with("True")) array.values = to_row_major(array);
  return array;
}

NpyArray read_npy(const fs::path& path) { return parse_npy(read_file(path, kMaxNpyBytes), path); }

}  // namespace tacodca::io
