#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace tacodca::text {

/// Stands for the letter A, to tell it from the article. No tidied text has this character.
inline constexpr char32_t kLetterA = U'Ａ';

struct EnglishOptions {
  char32_t letter_a = 'A';  ///< What to write for the name of that letter.
  /// True of capitals that a later stage knows how to say, which are then not spelled letter by letter.
  std::function<bool(std::u32string_view)> is_known;
};

/// Spells out numbers, money, times, dates, measures, addresses, signs and abbreviations, in linear time.
/// Takes the output of `tidy`, keeps the case of other words, and leaves no digit.
std::u32string normalize_english(std::u32string_view text, const EnglishOptions& options = {});

/// For each character, whether it is read as part of a longer form, as the dot of "Dr. Hale" is.
std::vector<bool> within_english_forms(std::u32string_view text);

/// The numbers, as written, that speakers read in more than one way, such as 01/02/2024.
std::vector<std::u32string> uncertain_english_numbers(std::u32string_view text);

}  // namespace tacodca::text
