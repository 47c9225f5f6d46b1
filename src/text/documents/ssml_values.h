#pragma once

// The values of SSML's attributes. Each function throws std::invalid_argument with what to give instead.

#include <string_view>

namespace tacodca::text::ssml {

/// "1.5s" or "250ms".
double seconds_of_time(std::string_view value);
double seconds_of_strength(std::string_view value);

// A value with a sign changes the one that holds around it. Any other starts from the voice's own.
double rate_of(std::string_view value, double around);
double semitones_of(std::string_view value, double around);
double gain_of(std::string_view value, double around);

}  // namespace tacodca::text::ssml
