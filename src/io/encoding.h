#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tacodca::io {

/// Text converted to UTF-8, up to the first bytes that were invalid in its encoding.
struct Conversion {
  std::string text;
  bool complete = true;
};

/// Returns nothing if ICU does not know the encoding.
std::optional<Conversion> convert_to_utf8(std::string_view bytes, const std::string& encoding);

/// The encoding that a byte-order mark at the start names; empty without one.
std::string marked_encoding(std::string_view bytes);

/// The encoding that an XML declaration or an HTML <meta> tag at the start names; empty without one.
std::string declared_encoding(std::string_view bytes);

/// The text without a terminal's colour codes, which the saved output of other programs holds.
std::string without_colour_codes(std::string_view text);

}  // namespace tacodca::io
