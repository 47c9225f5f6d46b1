#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tacodca::io {

/// UTF-8, up to the first bytes that made no sense.
struct Conversion {
  std::string text;
  bool complete = true;
};

/// Nothing if iconv does not know the encoding.
std::optional<Conversion> convert_to_utf8(std::string_view bytes, const std::string& encoding);

struct ByteOrderMark {
  std::string_view bytes;
  std::string_view encoding;
};

std::optional<ByteOrderMark> find_byte_order_mark(std::string_view bytes);

/// Either an encoding, or the reason why guessing would be unsafe.
struct EncodingGuess {
  std::string_view encoding;
  std::string doubt;
  std::size_t doubt_offset = 0;
};

/// Tells UTF-8, UTF-16, UTF-32 and Windows-1252 apart in text that has no byte-order mark.
EncodingGuess guess_encoding(std::string_view bytes);

}  // namespace tacodca::io
