#pragma once

#include <optional>
#include <string>

#include "text/cursor.h"

namespace tacodca::text {

/// Reads a number, sum of money, fraction or measure as English words, and moves past it.
/// Gives nothing, and stays, if none begins here. It always succeeds at a digit.
std::optional<std::string> read_quantity(Cursor& cursor);

}  // namespace tacodca::text
