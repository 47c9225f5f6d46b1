#pragma once

#include <span>
#include <string>

#include "text/english/dictionary.h"

namespace tacodca::text::english {

/// The label of the reading that the word at `place` has among its neighbours, or 0 for its usual one.
/// `tokens` are words as written and single signs, and `entry` is the word's American one.
char choose_reading(std::span<const std::u32string> tokens, std::ptrdiff_t place, const Entry& entry);

}  // namespace tacodca::text::english
