#pragma once

#include <optional>
#include <string>

#include "text/cursor.h"

namespace tacodca::text {

// Each reads English words and moves past what it read, or gives nothing and stays.

/// "7:05 pm", "7pm", "14:30", "1:02:03".
std::optional<std::string> read_time(Cursor& cursor);

/// "2024-03-15", or the 15 of "March 15". Whether 01/02 is in January is not guessed.
std::optional<std::string> read_date(Cursor& cursor);

}  // namespace tacodca::text
