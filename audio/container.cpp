#include "audio/container.h"

#include <algorithm>
#include <cstdint>

namespace tacodca::audio {
namespace {

std::size_t byte_at(std::string_view bytes, std::size_t offset) {
  return static_cast<unsigned char>(bytes[offset]);
}

struct Chunk {
  std::size_t content = 0;  ///< Its offset.
  std::size_t size = 0;
};

/// RIFF and AIFF: 12 bytes, then chunks of a 4-byte name, a 4-byte size, and content padded to even length.
Chunk chunk_at(std::string_view bytes, std::size_t offset, bool big_endian) {
  Chunk chunk{offset + 8};
  for (std::size_t index = 0; index < 4; ++index)
    chunk.size = chunk.size << 8 | byte_at(bytes, offset + (big_endian ? 4 + index : 7 - index));
  return chunk;
}

std::optional<Chunk> find_chunk(std::string_view bytes, std::string_view name, bool big_endian) {
  for (std::size_t offset = 12; offset + 8 <= bytes.size();) {
    const Chunk chunk = chunk_at(bytes, offset, big_endian);
    if (bytes.substr(offset, 4) == name) return chunk;
    offset = chunk.content + chunk.size + chunk.size % 2;
  }
  return std::nullopt;
}

bool chunk_is_cut_off(std::string_view bytes, std::string_view name, bool big_endian) {
  // A program that writes to a pipe cannot know the size, and puts a huge one.
  constexpr std::size_t kPlaceholderSize = 1'000'000'000;
  const std::optional<Chunk> chunk = find_chunk(bytes, name, big_endian);
  return chunk && chunk->size < kPlaceholderSize && chunk->content + chunk->size > bytes.size();
}

/// A page is 27 bytes, a table of segment sizes, and the segments. The last page carries a flag.
bool ogg_is_cut_off(std::string_view bytes) {
  constexpr std::size_t kHeaderBytes = 27;
  constexpr std::size_t kEndOfStream = 4;
  bool ended = false;
  while (bytes.size() >= kHeaderBytes && bytes.starts_with("OggS")) {
    const std::size_t segments = byte_at(bytes, kHeaderBytes - 1);
    std::size_t size = kHeaderBytes + segments;
    for (const char segment : bytes.substr(kHeaderBytes, segments))
      size += static_cast<unsigned char>(segment);
    if (size > bytes.size()) return true;
    ended = (byte_at(bytes, 5) & kEndOfStream) != 0;
    bytes.remove_prefix(size);
  }
  return !ended;
}

}  // namespace

bool container_is_cut_off(std::string_view bytes) {
  if (bytes.starts_with("RIFF")) return chunk_is_cut_off(bytes, "data", false);
  if (bytes.starts_with("RIFX")) return chunk_is_cut_off(bytes, "data", true);
  if (bytes.starts_with("FORM")) return chunk_is_cut_off(bytes, "SSND", true);
  return bytes.starts_with("OggS") && ogg_is_cut_off(bytes);
}

std::optional<std::size_t> unset_data_size(std::string_view start, std::size_t file_size) {
  const auto data = start.starts_with("RIFF") ? find_chunk(start, "data", false) : std::nullopt;
  if (!data || data->size != 0 || data->content + 8 > start.size()) return std::nullopt;
  // What follows data that is really empty is another chunk, such as the tags.
  const auto is_printable = [](char c) { return c >= ' ' && c <= '~'; };
  const Chunk next = chunk_at(start, data->content, false);
  if (std::ranges::all_of(start.substr(data->content, 4), is_printable) &&
      next.content + next.size <= file_size)
    return std::nullopt;
  return data->content - 4;
}

bool mp3_states_its_length(std::string_view bytes) {
  constexpr std::size_t kTagHeaderBytes = 10;
  if (bytes.starts_with("ID3") && bytes.size() >= kTagHeaderBytes) {
    std::size_t size = 0;
    for (std::size_t offset = 6; offset < kTagHeaderBytes; ++offset)
      size = size << 7 | byte_at(bytes, offset);
    bytes.remove_prefix(std::min(bytes.size(), kTagHeaderBytes + size));
  }
  const std::string_view first_frame = bytes.substr(0, 48);
  return first_frame.find("Xing") != std::string_view::npos ||
         first_frame.find("Info") != std::string_view::npos;
}

}  // namespace tacodca::audio
