#pragma once

// Strings to and from ICU's C interface, which holds them in UTF-16.

#include <unicode/ubrk.h>
#include <unicode/ustring.h>

#include <string>
#include <string_view>
#include <vector>

namespace tacodca::text {

std::u16string to_utf16(std::u32string_view text);
std::u32string from_utf16(std::u16string_view text);

/// Throws std::runtime_error on a failure, which means that ICU's data is missing or memory has run out.
void check_icu(UErrorCode status);

/// Returns what `write(out, capacity, status)` writes. As in ICU, that must return the length it needs.
template <class Write>
std::u32string icu_text(const Write& write) {
  std::u16string out(256, 0);
  UErrorCode status = U_ZERO_ERROR;
  int length = write(out.data(), std::ssize(out), &status);
  if (status == U_BUFFER_OVERFLOW_ERROR) {
    out.resize(length);
    status = U_ZERO_ERROR;
    length = write(out.data(), std::ssize(out), &status);
  }
  check_icu(status);
  return from_utf16(std::u16string_view(out).substr(0, length));
}

/// Where each word or sentence ends, by Unicode's rules and ICU's dictionaries. The last is the text's size.
std::vector<std::size_t> icu_breaks(std::u32string_view text, UBreakIteratorType type);

/// Latin letters without their accents, and ß, æ or ø as ASCII writes them. Other scripts stay.
std::u32string latin_as_ascii(std::u32string_view text);
/// Any script in ASCII's letters. Text that needs no change keeps its case; other text is in lower case.
std::u32string as_latin_letters(std::u32string_view text);

}  // namespace tacodca::text
