#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tacodca::text {

struct SpelledNumbers {
  std::u32string text;
  /// The numbers, as written, that a speaker may have read otherwise: by gender or case, or as a date or a
  /// code.
  std::vector<std::u32string> uncertain;
};

/// Spells out cardinals, ordinals, decimals, money and measures in a language other than English, with that
/// language's separators. Takes the output of `tidy`. Where ICU lacks the language, nothing changes.
SpelledNumbers spell_numbers(std::u32string_view text, std::string_view language);

/// Whether the full stop at `dot` makes an ordinal of the number before it, as in "am 4. Mai".
bool is_ordinal_dot(std::u32string_view text, std::size_t dot, std::string_view language);

}  // namespace tacodca::text
