#pragma once

#include <string>
#include <string_view>

namespace tacodca::text {

inline constexpr std::u32string_view kRaisedDigits = U"⁰¹²³⁴⁵⁶⁷⁸⁹";

/// The length of the terminal colour code that begins the text, or 0. Piped output often has them.
std::size_t colour_code_length(std::u32string_view text);

/// How many characters from `index` only wrap a word over two lines, or 0. They are a hyphen and a line end,
/// or in a compound the line end alone.
std::size_t wrap_length(std::u32string_view text, std::size_t index);

/// Removes invisible characters and colour codes, and turns each run of white space into one space, at the
/// ends too. Joiners stay after letters of the Arabic and Indic scripts, where they are part of the spelling.
std::u32string tidy_spacing(std::u32string_view text);

/// `tidy_spacing`, with wrapped words joined, and typographic quotes, dashes, ligatures and full-width
/// letters made plain, in NFC.
std::u32string tidy(std::u32string_view text);

/// The length of the footnote marks that begin at `index`, as in "fell.[4]" or "fell.⁴", or 0.
std::size_t footnote_length(std::u32string_view text, std::size_t index);
std::u32string without_footnote_marks(std::u32string_view text);

/// Lower case by the language's rules, such as Turkish dotless i and Greek final sigma.
std::u32string lowercase_in(std::string_view language, std::u32string_view text);

std::u32string_view trim_spaces(std::u32string_view text);

}  // namespace tacodca::text
