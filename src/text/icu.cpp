#include "text/icu.h"

#include <unicode/utf16.h>
#include <unicode/utrans.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <stdexcept>

namespace tacodca::text {
namespace {

std::u32string transliterate(std::u32string_view text, const std::u16string& name) {
  if (std::ranges::all_of(text, [](char32_t c) { return c < 0x80; })) return std::u32string(text);
  static std::map<std::u16string, icu::LocalUTransliteratorPointer> known;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  icu::LocalUTransliteratorPointer& rules = known[name];
  UErrorCode status = U_ZERO_ERROR;
  if (rules.isNull())
    rules.adoptInstead(utrans_openU(name.c_str(), -1, UTRANS_FORWARD, nullptr, 0, nullptr, &status));
  check_icu(status);

  std::u16string wide = to_utf16(text);
  std::int32_t length = std::ssize(wide);
  std::int32_t limit = length;
  wide.resize(32 * wide.size());  // No character becomes more.
  utrans_transUChars(rules.getAlias(), wide.data(), &length, std::ssize(wide), 0, &limit, &status);
  check_icu(status);
  return from_utf16(std::u16string_view(wide).substr(0, length));
}

}  // namespace

std::u16string to_utf16(std::u32string_view text) {
  std::u16string wide(2 * text.size(), 0);
  std::size_t length = 0;
  for (const char32_t c : text) U16_APPEND_UNSAFE(wide, length, c);
  wide.resize(length);
  return wide;
}

std::u32string from_utf16(std::u16string_view text) {
  std::u32string result;
  result.reserve(text.size());
  for (std::size_t index = 0; index < text.size();) {
    UChar32 c = 0;
    U16_NEXT(text, index, text.size(), c);
    result += static_cast<char32_t>(c);
  }
  return result;
}

void check_icu(UErrorCode status) {
  if (U_FAILURE(status)) throw std::runtime_error(std::string("ICU failed: ") + u_errorName(status));
}

std::vector<std::size_t> icu_breaks(std::u32string_view text, UBreakIteratorType type) {
  thread_local std::map<UBreakIteratorType, icu::LocalUBreakIteratorPointer> iterators;
  icu::LocalUBreakIteratorPointer& iterator = iterators[type];
  UErrorCode status = U_ZERO_ERROR;
  if (iterator.isNull()) iterator.adoptInstead(ubrk_open(type, "", nullptr, 0, &status));
  check_icu(status);
  const std::u16string wide = to_utf16(text);
  ubrk_setText(iterator.getAlias(), wide.data(), std::ssize(wide), &status);
  std::vector<std::size_t> breaks;
  std::size_t index = 0;
  for (int reached = 0, next = 0; (next = ubrk_next(iterator.getAlias())) != UBRK_DONE;) {
    while (reached < next) reached += U16_LENGTH(text[index++]);
    breaks.push_back(index);
  }
  return breaks;
}

std::u32string latin_as_ascii(std::u32string_view text) { return transliterate(text, u"Latin-ASCII"); }

std::u32string as_latin_letters(std::u32string_view text) {
  return transliterate(text, u"Any-Latin; Latin-ASCII; Lower");
}

}  // namespace tacodca::text
