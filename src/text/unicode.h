#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tacodca::text {

inline constexpr char32_t kReplacementCharacter = 0xFFFD;

/// Each byte that is not valid UTF-8 becomes U+FFFD.
std::u32string to_utf32(std::string_view utf8);
std::string to_utf8(std::u32string_view text);
std::string to_utf8(char32_t c);

/// Unicode's composed form, NFC.
std::u32string compose(std::u32string_view text);

/// Letters apart from their marks, and variants such as ² and ﬁ made plain: NFKD.
std::u32string decompose(std::u32string_view text);

/// A key that is equal for texts that differ only in case or in how their accents are composed.
std::string fold_case(std::string_view utf8);

char32_t uppercase(char32_t c);
char32_t lowercase(char32_t c);
std::u32string lowercase(std::u32string_view text);
std::string lowercase(std::string_view utf8);

bool is_letter(char32_t c);
bool is_upper(char32_t c);
bool is_lower(char32_t c);
bool is_modifier_letter(char32_t c);  ///< Such as ˈ, ː and ʰ.
bool is_mark(char32_t c);             ///< Combines with the character before it.
bool is_number(char32_t c);           ///< A digit or numeral of any script.
bool is_punctuation(char32_t c);
bool is_space(char32_t c);
bool is_invisible(char32_t c);  ///< Controls other than spaces, format characters and variation selectors.
bool is_unspaced(char32_t c);   ///< Whether its script has no spaces between words, as Han or Thai.

/// The value of a decimal digit in any script, or -1.
int digit_value(char32_t c);

/// Whether `word` is in the space-separated list `words`.
bool is_among(std::u32string_view word, std::u32string_view words);

inline bool is_digit(char32_t c) { return c >= '0' && c <= '9'; }
inline bool is_word_character(char32_t c) { return is_letter(c) || is_mark(c) || is_number(c); }
inline bool is_any_of(char32_t c, std::u32string_view set) {
  return set.find(c) != std::u32string_view::npos;
}

/// text[index], or 0 outside the text. An index that wrapped around below 0 is outside too.
inline char32_t at(std::u32string_view text, std::size_t index) {
  return index < text.size() ? text[index] : 0;
}

/// The size of the white space character that begins the text, or 0. The no-break and invisible kinds that
/// spreadsheets leave count too.
std::size_t leading_space_bytes(std::string_view text);

/// Removes such white space from both ends.
std::string_view trim(std::string_view text);

/// Keeps empty parts, so there is always at least one.
std::vector<std::string_view> split(std::string_view text, char separator);

}  // namespace tacodca::text
