#include "io/safetensors.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <nlohmann/json.hpp>
#include <tuple>
#include <utility>

#include "io/error.h"
#include "io/file.h"
#include "io/hash.h"
#include "io/shape.h"

namespace tacodca::io {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;
using Metadata = std::map<std::string, std::string>;

// A file is the header's length (8 bytes), a JSON header, and the tensors' bytes end to end.
constexpr std::size_t kLengthBytes = sizeof(std::uint64_t);
constexpr int kMaxNesting = 8;
constexpr const char* kMetadataKey = "__metadata__";
constexpr const char* kChecksumKey = "checksum";

struct Entry {
  StoredTensor tensor;
  std::size_t begin;
  std::size_t end;
};

struct Header {
  Metadata metadata;
  std::vector<Entry> entries;
};

/// 0 for an unknown type.
std::size_t element_bytes(std::string_view dtype) {
  static const std::map<std::string_view, std::size_t> kSizes{
      {"BOOL", 1}, {"U8", 1},  {"I8", 1},   {"F8_E4M3", 1}, {"F8_E5M2", 1}, {"U16", 2},
      {"I16", 2},  {"F16", 2}, {"BF16", 2}, {"U32", 4},     {"I32", 4},     {"F32", 4},
      {"U64", 8},  {"I64", 8}, {"F64", 8},  {"C64", 8}};
  const auto found = kSizes.find(dtype);
  return found == kSizes.end() ? 0 : found->second;
}

bool holds_its_shape(const StoredTensor& tensor, std::size_t bytes) {
  const std::size_t size = element_bytes(tensor.dtype);
  return size > 0 && byte_count(tensor.shape, size) == bytes;
}

/// Covers content and not layout, so another program may reorder the file.
std::string checksum_of(std::span<const StoredTensor> sorted_by_name, const Metadata& metadata) {
  Hasher hasher;
  for (const auto& [key, value] : metadata) {
    if (key != kChecksumKey) hasher.update_field(key).update_field(value);
  }
  for (const StoredTensor& tensor : sorted_by_name) {
    hasher.update_field(tensor.name).update_field(tensor.dtype);
    hasher.update_field(fmt::format("{}", fmt::join(tensor.shape, ","))).update(tensor.bytes);
  }
  return to_hex(hasher.digest());
}

[[noreturn]] void fail_as_damaged(const fs::path& name, std::string_view cause) {
  throw InputError(name, fmt::format("is damaged ({}); copy it again, or use an earlier checkpoint", cause));
}

/// start: at least the first 9 bytes, if the file has them.
std::size_t header_length(std::string_view start, std::size_t file_bytes, const fs::path& name) {
  if (start.size() <= kLengthBytes) fail_as_damaged(name, fmt::format("it has only {} bytes", start.size()));
  std::uint64_t length = 0;
  std::memcpy(&length, start.data(), kLengthBytes);
  if (length > kMaxSafetensorsHeaderBytes || start[kLengthBytes] != '{') {
    if (start.starts_with("PK")) throw InputError(name, "is a PyTorch or zip file, not a safetensors file");
    if (start.starts_with("version ")) throw InputError(name, "is a Git LFS pointer; run `git lfs pull`");
    throw InputError(name, "is not a safetensors file, or its start is damaged");
  }
  if (kLengthBytes + length > file_bytes) fail_as_damaged(name, "it is cut off inside its header");
  return length;
}

bool nests_too_deeply(std::string_view json) {
  int depth = 0;
  bool in_string = false;
  for (std::size_t index = 0; index < json.size() && depth <= kMaxNesting; ++index) {
    const char byte = json[index];
    if (byte == '\\') ++index;
    if (byte == '"') in_string = !in_string;
    if (!in_string && (byte == '[' || byte == '{')) ++depth;
    if (!in_string && (byte == ']' || byte == '}')) --depth;
  }
  return depth > kMaxNesting;
}

std::optional<std::vector<std::int64_t>> sizes_at(const Json& object, const char* key) {
  const auto list = object.find(key);
  if (list == object.end() || !list->is_array()) return std::nullopt;
  std::vector<std::int64_t> sizes;
  for (const Json& size : *list) {
    if (!size.is_number_unsigned() || size.get<std::int64_t>() < 0) return std::nullopt;
    sizes.push_back(size.get<std::int64_t>());
  }
  return sizes;
}

Entry parse_entry(const std::string& tensor_name, const Json& json, const fs::path& name) {
  const auto dtype = json.find("dtype");
  const auto shape = sizes_at(json, "shape");
  const auto offsets = sizes_at(json, "data_offsets");
  if (dtype == json.end() || !dtype->is_string() || !shape || !offsets || offsets->size() != 2) {
    fail_as_damaged(name, fmt::format("tensor \"{}\" lacks a type, shape or position", tensor_name));
  }
  Entry entry{{tensor_name, dtype->get<std::string>(), *shape, {}},
              static_cast<std::size_t>(offsets->front()),
              static_cast<std::size_t>(offsets->back())};
  if (entry.end < entry.begin || !holds_its_shape(entry.tensor, entry.end - entry.begin)) {
    fail_as_damaged(name, fmt::format("tensor \"{}\" cannot be {} [{}] in bytes {} to {}", tensor_name,
                                      entry.tensor.dtype, fmt::join(*shape, ", "), entry.begin, entry.end));
  }
  return entry;
}

Header parse_header(std::string_view text, std::size_t data_bytes, const fs::path& name) {
  if (nests_too_deeply(text)) fail_as_damaged(name, "its header nests too deeply");
  const Json json = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (!json.is_object()) fail_as_damaged(name, "its header is not JSON");

  Header header;
  for (const auto& [key, value] : json.get_ref<const Json::object_t&>()) {
    if (key != kMetadataKey) {
      header.entries.push_back(parse_entry(key, value, name));
    } else if (value.is_object() && std::ranges::all_of(value, &Json::is_string)) {
      header.metadata = value.get<Metadata>();
    } else if (!value.is_null()) {
      fail_as_damaged(name, "its metadata is not a table of strings");
    }
  }

  std::ranges::sort(header.entries, {}, [](const Entry& entry) { return std::pair(entry.begin, entry.end); });
  std::size_t covered = 0;
  for (const Entry& entry : header.entries) {
    if (std::exchange(covered, entry.end) != entry.begin) {
      fail_as_damaged(name, fmt::format("there is a gap or overlap at tensor \"{}\"", entry.tensor.name));
    }
  }
  if (covered > data_bytes)
    fail_as_damaged(name, fmt::format("it is cut off, {} bytes short", covered - data_bytes));
  if (covered < data_bytes)
    fail_as_damaged(name, fmt::format("it is {} bytes too long", data_bytes - covered));
  return header;
}

}  // namespace

void write_safetensors(const fs::path& path, std::span<const StoredTensor> tensors,
                       const Metadata& metadata) {
  std::vector<StoredTensor> sorted(tensors.begin(), tensors.end());
  std::ranges::sort(sorted, {}, &StoredTensor::name);

  // Metadata may quote a path that is not UTF-8. Mend it first, so that the checksum is of what is stored.
  auto stored =
      Json::parse(Json(metadata).dump(-1, ' ', false, Json::error_handler_t::replace)).get<Metadata>();
  stored[kChecksumKey] = checksum_of(sorted, stored);
  Json json = Json::object();
  json[kMetadataKey] = stored;

  // Widest types first: the format allows no padding, and this keeps every tensor aligned.
  std::ranges::stable_sort(sorted, std::greater(),
                           [](const auto& tensor) { return element_bytes(tensor.dtype); });
  std::size_t offset = 0;
  for (const StoredTensor& tensor : sorted) {
    if (json.contains(tensor.name)) throw InputError(path, fmt::format("\"{}\" is named twice", tensor.name));
    if (!holds_its_shape(tensor, tensor.bytes.size())) {
      throw InputError(path, fmt::format("tensor \"{}\" cannot be {} [{}] in {} bytes", tensor.name,
                                         tensor.dtype, fmt::join(tensor.shape, ", "), tensor.bytes.size()));
    }
    const std::array offsets{offset, offset + tensor.bytes.size()};
    json[tensor.name] = {{"dtype", tensor.dtype}, {"shape", tensor.shape}, {"data_offsets", offsets}};
    offset = offsets.back();
  }

  std::string header = json.dump();
  header.resize((header.size() + 7) / 8 * 8, ' ');
  const std::uint64_t length = header.size();
  if (length > kMaxSafetensorsHeaderBytes) throw InputError(path, "the metadata is over the limit of 100 MB");
  std::vector<std::span<const std::byte>> parts{std::as_bytes(std::span(&length, 1)),
                                                std::as_bytes(std::span(header))};
  for (const StoredTensor& tensor : sorted) parts.push_back(tensor.bytes);
  write_file_atomically(path, parts);
}

SafetensorsFile::SafetensorsFile(const fs::path& path)
    : SafetensorsFile(read_file(path, kMaxSafetensorsBytes), path) {}

SafetensorsFile::SafetensorsFile(std::string bytes, const fs::path& name_for_errors)
    : buffers_{std::make_shared<const std::string>(std::move(bytes))} {
  const std::string_view file = *buffers_.front();
  const std::size_t length = header_length(file, file.size(), name_for_errors);
  const std::string_view data = file.substr(kLengthBytes + length);
  Header header = parse_header(file.substr(kLengthBytes, length), data.size(), name_for_errors);

  for (Entry& entry : header.entries) {
    std::string_view content = data.substr(entry.begin, entry.end - entry.begin);
    if (reinterpret_cast<std::uintptr_t>(content.data()) % element_bytes(entry.tensor.dtype) != 0) {
      content = *buffers_.emplace_back(std::make_shared<const std::string>(content));
    }
    entry.tensor.bytes = std::as_bytes(std::span(content));
    tensors_.push_back(std::move(entry.tensor));
  }
  std::ranges::sort(tensors_, {}, &StoredTensor::name);
  metadata_ = std::move(header.metadata);

  const auto checksum = metadata_.find(kChecksumKey);
  if (checksum != metadata_.end() && checksum->second != checksum_of(tensors_, metadata_)) {
    fail_as_damaged(name_for_errors, "its content does not match its checksum");
  }
}

Metadata read_safetensors_metadata(const fs::path& path) {
  const std::string start = read_file_start(path, kLengthBytes + 1);
  std::error_code error;
  const std::size_t file_bytes = fs::file_size(path, error);
  if (error) throw InputError(path, "is not an ordinary file");
  const std::size_t header_end = kLengthBytes + header_length(start, file_bytes, path);
  const std::string bytes = read_file_start(path, header_end);
  return parse_header(std::string_view(bytes).substr(kLengthBytes), file_bytes - header_end, path).metadata;
}

}  // namespace tacodca::io
