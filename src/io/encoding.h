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

/// Nothing if ICU does not know the encoding.
std::optional<Conversion> convert_to_utf8(std::string_view bytes, const std::string& encoding);

/// The encoding that a byte-order mark at the start names; empty without one.
std::string marked_encoding(std::string_view bytes);

/// What ICU's detector takes the bytes for. Windows-1252 stands for all of its Latin code pages, which it
/// confuses, and for text too short to judge.
std::string detected_encoding(std::string_view bytes);

}  // namespace tacodca::io
