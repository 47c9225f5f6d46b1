#include "audio/container.h"

#include <algorithm>
#include <cstdint>
#include <functional>

namespace tacodca::audio {
namespace {

std::size_t byte_at(std::string_view bytes, std::size_t offset) {
  return static_cast<unsigned char>(bytes[offset]);
}

/// Nothing past the end of `bytes` counts.
std::size_t number_at(std::string_view bytes, std::size_t offset, bool big_endian) {
  std::size_t number = 0;
  for (std::size_t index = 0; index < 4 && offset + 4 <= bytes.size(); ++index)
    number = number << 8 | byte_at(bytes, offset + (big_endian ? index : 3 - index));
  return number;
}

std::string_view from(std::string_view bytes, std::size_t offset) {
  return bytes.substr(std::min(offset, bytes.size()));
}

struct Chunk {
  std::size_t content = 0;  ///< Its offset.
  std::size_t size = 0;
};

/// RIFF and AIFF: 12 bytes, then chunks of a 4-byte name, a 4-byte size, and content padded to even length.
Chunk chunk_at(std::string_view bytes, std::size_t offset, bool big_endian) {
  return {offset + 8, number_at(bytes, offset + 4, big_endian)};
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
  // Firefox records Ogg, under any name, and never sets the flag.
  const bool is_from_firefox = bytes.substr(0, 256).find("ENCODER=Mozilla") != std::string_view::npos;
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
  return !ended && !(is_from_firefox && bytes.empty());
}

/// The size of the ID3v2 tag at the start, or 0.
std::size_t id3_size(std::string_view bytes) {
  constexpr std::size_t kHeaderBytes = 10;
  if (bytes.size() < kHeaderBytes || !bytes.starts_with("ID3") || byte_at(bytes, 3) > 4 || bytes[4] != 0 ||
      (bytes[5] & 0x0F) != 0 || (number_at(bytes, 6, true) & 0x80808080) != 0)
    return 0;
  std::size_t size = 0;
  for (std::size_t offset = 6; offset < kHeaderBytes; ++offset) size = size << 7 | byte_at(bytes, offset);
  const bool has_footer = (bytes[5] & 0x10) != 0;
  return size + (has_footer ? 2 : 1) * kHeaderBytes;
}

/// Where the sound begins, after the tags and their padding.
std::size_t after_id3(std::string_view bytes) {
  std::size_t offset = 0;
  while (const std::size_t size = id3_size(from(bytes, offset)))
    offset = std::min(bytes.find_first_not_of('\0', offset + size), bytes.size());
  return offset;
}

/// Without the ID3v1 and APE tags that may end an MP3.
std::string_view without_closing_tags(std::string_view bytes) {
  constexpr std::size_t kId3Bytes = 128;
  constexpr std::size_t kApeFooterBytes = 32;
  if (bytes.size() > kId3Bytes && bytes.substr(bytes.size() - kId3Bytes).starts_with("TAG"))
    bytes.remove_suffix(kId3Bytes);
  const std::string_view footer = bytes.substr(bytes.size() - std::min(bytes.size(), kApeFooterBytes));
  if (!footer.starts_with("APETAGEX")) return bytes;
  const bool has_header = number_at(footer, 20, false) >> 31 != 0;
  const std::size_t size = number_at(footer, 12, false) + (has_header ? kApeFooterBytes : 0);
  return size < bytes.size() ? bytes.substr(0, bytes.size() - size) : bytes;
}

/// Where an MP3 ends by its Xing header, if that counts both its frames and its bytes.
std::optional<std::size_t> stated_mp3_end(std::string_view bytes) {
  const std::size_t start = after_id3(bytes);
  const std::string_view frame = bytes.substr(start, 64);
  const std::size_t header = std::min(frame.find("Xing"), frame.find("Info"));
  if (header == std::string_view::npos || (number_at(frame, header + 4, true) & 3) != 3 ||
      number_at(frame, header + 8, true) == 0)
    return std::nullopt;
  return start + number_at(frame, header + 12, true);
}

/// The first place from `offset` on that has `signature` and passes `test`; or the end.
template <class Test>
std::size_t find_start(std::string_view bytes, std::size_t offset, std::string_view signature,
                       const Test& test) {
  offset = bytes.find(signature, offset);
  while (offset != std::string_view::npos && !test(bytes.substr(offset)))
    offset = bytes.find(signature, offset + 1);
  return std::min(offset, bytes.size());
}

std::size_t mp3_end(std::string_view bytes) {
  if (const std::optional<std::size_t> stated = stated_mp3_end(bytes)) {
    const std::size_t end = *stated + (from(bytes, *stated).starts_with("TAG") ? 128 : 0);
    if (end > after_id3(bytes) && is_mp3(from(bytes, end))) return end;
  }
  return find_start(bytes, after_id3(bytes), "ID3", [](std::string_view next) { return id3_size(next) > 0; });
}

/// An MP4 file is a row of boxes, each with its size and its name, of which the first is "ftyp".
std::size_t mp4_end(std::string_view bytes) {
  for (std::size_t offset = 0; offset + 16 <= bytes.size();) {
    if (offset > 0 && bytes.substr(offset + 4, 4) == "ftyp") return offset;
    std::size_t size = number_at(bytes, offset, true);
    if (size == 1) size = number_at(bytes, offset + 8, true) << 32 | number_at(bytes, offset + 12, true);
    if (size < 8 || size > bytes.size()) break;
    offset += size;
  }
  return bytes.size();
}

std::size_t recording_end(std::string_view bytes) {
  using namespace std::string_view_literals;
  constexpr std::string_view kMatroska = "\x1A\x45\xDF\xA3";
  if (is_mp3(bytes)) return mp3_end(bytes);
  if (from(bytes, 4).starts_with("ftyp")) return mp4_end(bytes);
  if (bytes.starts_with("RIFF") || bytes.starts_with("FORM")) {
    const std::size_t end = 8 + number_at(bytes, 4, bytes.starts_with("FORM"));
    // Not every program counts the byte that pads a size to an even one.
    for (const std::size_t next : {end, end + 1}) {
      if (from(bytes, next).starts_with(bytes.substr(0, 4)) &&
          from(bytes, next + 8).starts_with(from(bytes, 8).substr(0, 3)))
        return next;
    }
  }
  if (bytes.starts_with("OggS")) {
    // The first pages of all of one file's tracks stand together, before any other page.
    const auto is_first_page = [](std::string_view page) { return page.starts_with("OggS\0\2"sv); };
    return find_start(bytes, find_start(bytes, 0, "OggS", std::not_fn(is_first_page)), "OggS", is_first_page);
  }
  if (const std::size_t start = after_id3(bytes); bytes.substr(start).starts_with("fLaC")) {
    return find_start(bytes, start + 1, "fLaC", [](std::string_view next) {
      return (number_at(next, 4, true) & 0x7FFFFFFF) == 34;  // The size of the block that comes first.
    });
  }
  if (!bytes.starts_with(kMatroska)) return bytes.size();
  return find_start(bytes, 1, kMatroska, [](std::string_view next) {
    return std::min(next.substr(0, 48).find("webm"), next.substr(0, 48).find("matroska")) !=
           std::string_view::npos;
  });
}

}  // namespace

bool container_is_cut_off(std::string_view bytes) {
  if (bytes.starts_with("RIFF")) return chunk_is_cut_off(bytes, "data", false);
  if (bytes.starts_with("RIFX")) return chunk_is_cut_off(bytes, "data", true);
  if (bytes.starts_with("FORM")) return chunk_is_cut_off(bytes, "SSND", true);
  return bytes.starts_with("OggS") && ogg_is_cut_off(bytes);
}

std::optional<std::size_t> unset_data_size(std::string_view bytes) {
  constexpr std::size_t kMaxPaddingBytes = 4096;
  const auto data = bytes.starts_with("RIFF") ? find_chunk(bytes, "data", false) : std::nullopt;
  if (!data) return std::nullopt;
  // What follows data that really ends is another chunk, a tag or padding.
  const auto is_no_sound = [](std::string_view rest) {
    const auto is_printable = [](char c) { return c >= ' ' && c <= '~'; };
    return rest.size() < 8 || id3_size(rest) > 0 || rest.starts_with("APETAGEX") ||
           (std::ranges::all_of(rest.substr(0, 4), is_printable) && number_at(rest, 4, false) <= rest.size());
  };
  const std::string_view rest = from(bytes, data->content + data->size);
  if (is_no_sound(rest) || is_no_sound(from(rest, data->size % 2))) return std::nullopt;
  if (data->size > 0 &&
      (rest.size() <= kMaxPaddingBytes || rest.find_first_not_of('\0') == std::string_view::npos))
    return std::nullopt;
  return data->content - 4;
}

bool is_mp3(std::string_view bytes) {
  const std::size_t header = number_at(bytes, after_id3(bytes), true);
  // Eleven bits of sync, then a version, a layer, a bit rate and a sample rate that exist.
  return header >> 21 == 0x7FF && (header >> 19 & 3) != 1 && (header >> 17 & 3) != 0 &&
         (header >> 12 & 15) != 15 && (header >> 10 & 3) != 3;
}

bool mp3_states_its_length(std::string_view bytes) { return stated_mp3_end(bytes) >= bytes.size(); }

std::string_view take_recording(std::string_view& bytes) {
  const std::string_view recording = bytes.substr(0, recording_end(bytes));
  bytes.remove_prefix(recording.size());
  if (id3_size(bytes) > 0 && bytes.size() <= after_id3(bytes) + 128) bytes = {};  // Only tags are left.
  return is_mp3(recording) ? without_closing_tags(recording) : recording;
}

}  // namespace tacodca::audio
