#include "text/unicode.h"

#include <unicode/uchar.h>
#include <unicode/unorm2.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <array>

#include "text/icu.h"

namespace tacodca::text {
namespace {

constexpr std::array<std::string_view, 11> kUtf8Spaces = {
    " ", "\t", "\n", "\r", "\f", "\v", "\u00A0", "\u200B", "\u202F", "\u3000", "\uFEFF"};

bool has_category(char32_t c, std::uint32_t mask) { return (U_GET_GC_MASK(c) & mask) != 0; }

std::u32string in_normal_form(std::u32string_view text, const UNormalizer2* (*form)(UErrorCode*)) {
  // Ordering a run of marks takes quadratic time, so one longer than any script needs is taken in parts.
  constexpr int kMaxMarks = 32;
  std::u32string result;
  while (!text.empty()) {
    std::size_t length = 0;
    for (int marks = 0; length < text.size() && marks < kMaxMarks; ++length)
      marks = is_mark(text[length]) ? marks + 1 : 0;
    const std::u16string part = to_utf16(text.substr(0, length));
    result += icu_text([&](UChar* out, int capacity, UErrorCode* status) {
      return unorm2_normalize(form(status), part.data(), std::ssize(part), out, capacity, status);
    });
    text.remove_prefix(length);
  }
  return result;
}

}  // namespace

std::u32string to_utf32(std::string_view utf8) {
  std::u32string text;
  text.reserve(utf8.size());
  while (!utf8.empty()) {
    UChar32 c = 0;
    std::size_t length = 0;
    U8_NEXT(utf8.data(), length, utf8.size(), c);  // NOLINT(bugprone-inc-dec-in-conditions): ICU's macro.
    text += c >= 0 ? static_cast<char32_t>(c) : kReplacementCharacter;
    utf8.remove_prefix(c >= 0 ? length : 1);
  }
  return text;
}

std::string to_utf8(char32_t c) {
  std::array<char, U8_MAX_LENGTH> bytes{};
  std::size_t length = 0;
  U8_APPEND_UNSAFE(bytes, length, c);
  return {bytes.data(), length};
}

std::string to_utf8(std::u32string_view text) {
  std::string utf8;
  utf8.reserve(text.size());
  for (const char32_t c : text) utf8 += to_utf8(c);
  return utf8;
}

std::u32string compose(std::u32string_view text) {
  if (std::ranges::all_of(text, [](char32_t c) { return c < 0x300; })) return std::u32string(text);
  return in_normal_form(text, unorm2_getNFCInstance);
}

std::u32string decompose(std::u32string_view text) { return in_normal_form(text, unorm2_getNFKDInstance); }

std::string fold_case(std::string_view utf8) {
  const std::u16string text = to_utf16(compose(to_utf32(utf8)));
  return to_utf8(compose(icu_text([&](UChar* out, int capacity, UErrorCode* status) {
    return u_strFoldCase(out, capacity, text.data(), std::ssize(text), U_FOLD_CASE_DEFAULT, status);
  })));
}

char32_t uppercase(char32_t c) { return static_cast<char32_t>(u_toupper(static_cast<UChar32>(c))); }
char32_t lowercase(char32_t c) { return static_cast<char32_t>(u_tolower(static_cast<UChar32>(c))); }

std::u32string lowercase(std::u32string_view text) {
  std::u32string lower(text);
  for (char32_t& c : lower) c = lowercase(c);
  return lower;
}

std::string lowercase(std::string_view utf8) { return to_utf8(lowercase(to_utf32(utf8))); }

bool is_letter(char32_t c) { return has_category(c, U_GC_L_MASK); }
bool is_upper(char32_t c) { return has_category(c, U_GC_LU_MASK); }
bool is_lower(char32_t c) { return has_category(c, U_GC_LL_MASK); }
bool is_modifier_letter(char32_t c) { return has_category(c, U_GC_LM_MASK); }
bool is_mark(char32_t c) { return has_category(c, U_GC_M_MASK); }
bool is_number(char32_t c) { return has_category(c, U_GC_N_MASK); }
bool is_punctuation(char32_t c) { return has_category(c, U_GC_P_MASK); }
bool is_space(char32_t c) { return u_isUWhiteSpace(static_cast<UChar32>(c)) != 0; }
int digit_value(char32_t c) { return u_charDigitValue(static_cast<UChar32>(c)); }

bool is_invisible(char32_t c) {
  return !is_space(c) && (has_category(c, U_GC_CC_MASK | U_GC_CF_MASK) || (c >= 0xFE00 && c <= 0xFE0F));
}

bool is_among(std::u32string_view word, std::u32string_view words) {
  if (word.empty()) return false;
  for (std::size_t i = words.find(word); i != std::u32string_view::npos; i = words.find(word, i + 1)) {
    if (at(words, i - 1) <= ' ' && at(words, i + word.size()) <= ' ') return true;
  }
  return false;
}

bool is_unspaced(char32_t c) {
  return (c >= 0x0E00 && c <= 0x0EFF) ||  // Thai, Lao
         (c >= 0x1000 && c <= 0x109F) ||  // Burmese
         (c >= 0x1780 && c <= 0x17FF) ||  // Khmer
         (c >= 0x3001 && c <= 0x30FF) ||  // CJK punctuation, kana
         (c >= 0x3400 && c <= 0x9FFF) ||  // Han
         (c >= 0xFF01 && c <= 0xFF0F) ||  // Full-width punctuation
         (c >= 0xFF1A && c <= 0xFF1F) || (c >= 0x20000 && c <= 0x3FFFF);
}

std::size_t leading_space_bytes(std::string_view text) {
  const auto found = std::ranges::find_if(kUtf8Spaces, [&](auto space) { return text.starts_with(space); });
  return found == kUtf8Spaces.end() ? 0 : found->size();
}

std::string_view trim(std::string_view text) {
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    text.remove_prefix(leading_space_bytes(text));
    for (const std::string_view space : kUtf8Spaces) {
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.push_back(text);
  return parts;
}

}  // namespace tacodca::text
