#pragma once

#include <string>
#include <string_view>

namespace tacodca::text {

// Numbers in American English. Each takes one or more ASCII digits as text, so none can overflow.

/// "one thousand two hundred four". Past the decillions, digit by digit.
std::string cardinal_words(std::string_view digits);

/// "one thousand two hundred fourth"
std::string ordinal_words(std::string_view digits);

/// "nineteen oh five", from four digits that do not begin with 0.
std::string year_words(std::string_view digits);

/// "oh five" or "forty-five", from two digits: minutes, or the second half of a year.
std::string pair_words(std::string_view digits);

/// "zero zero seven"
std::string digit_words(std::string_view digits);

/// "eighty" gives "eighties".
std::string plural_words(std::string words);

}  // namespace tacodca::text
