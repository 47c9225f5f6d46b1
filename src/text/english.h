#pragma once

#include <string>
#include <string_view>

namespace tacodca::text {

/// Spells out numbers, money, times, dates, measures, signs and abbreviations, in linear time.
/// Takes the output of `tidy`, keeps the case of other words, and leaves no ASCII digit.
std::u32string normalize_english(std::u32string_view text);

}  // namespace tacodca::text
