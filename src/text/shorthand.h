#pragma once

#include <string>
#include <string_view>

namespace tacodca::text {

/// Writes out the dates, times, ranges and shortened words around numbers in a language other than English,
/// so that `spell_numbers` can read them: "24.12.2023" gives "24. Dezember 2023". Takes the output of `tidy`.
std::u32string expand_shorthand(std::u32string_view text, std::string_view language);

}  // namespace tacodca::text
