#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "text/cursor.h"

namespace tacodca::text {

/// Reads the English abbreviation that begins at a word's first letter, and moves past it.
/// Its dot is left unread when it also ends a sentence.
std::optional<std::string> read_abbreviation(Cursor& cursor);

/// The numeral of "Chapter IV" or "Henry VIII". Elsewhere such letters are left alone.
std::optional<std::string> read_roman_numeral(Cursor& cursor);

}  // namespace tacodca::text
