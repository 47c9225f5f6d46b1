#include "text/unicode.h"

#include <utf8proc.h>

#include <algorithm>
#include <array>

namespace tacodca::text {
namespace {

constexpr std::array<std::string_view, 11> kUtf8Spaces = {
    " ", "\t", "\n", "\r", "\f", "\v", "\u00A0", "\u200B", "\u202F", "\u3000", "\uFEFF"};

utf8proc_category_t category(char32_t c) { return utf8proc_category(static_cast<utf8proc_int32_t>(c)); }

bool is_between(char32_t c, utf8proc_category_t first, utf8proc_category_t last) {
  const utf8proc_category_t found = category(c);
  return found >= first && found <= last;
}

int combining_class(utf8proc_int32_t c) { return utf8proc_get_property(c)->combining_class; }

}  // namespace

std::u32string to_utf32(std::string_view utf8) {
  std::u32string text;
  text.reserve(utf8.size());
  while (!utf8.empty()) {
    utf8proc_int32_t c = 0;
    const auto length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(utf8.data()),
                                         static_cast<utf8proc_ssize_t>(utf8.size()), &c);
    text += length > 0 ? static_cast<char32_t>(c) : kReplacementCharacter;
    utf8.remove_prefix(length > 0 ? length : 1);
  }
  return text;
}

std::string to_utf8(char32_t c) {
  utf8proc_uint8_t bytes[4];
  return {bytes, bytes + utf8proc_encode_char(static_cast<utf8proc_int32_t>(c), bytes)};
}

std::string to_utf8(std::u32string_view text) {
  std::string utf8;
  utf8.reserve(text.size());
  for (const char32_t c : text) utf8 += to_utf8(c);
  return utf8;
}

std::u32string compose(std::u32string_view text) {
  if (std::ranges::all_of(text, [](char32_t c) { return c < 0x300; })) return std::u32string(text);
  std::vector<utf8proc_int32_t> parts;
  parts.reserve(text.size());
  for (const char32_t c : text) {
    utf8proc_int32_t buffer[8];  // A canonical decomposition has at most four.
    const auto count = utf8proc_decompose_char(static_cast<utf8proc_int32_t>(c), buffer, std::ssize(buffer),
                                               UTF8PROC_DECOMPOSE, nullptr);
    parts.insert(parts.end(), buffer, buffer + std::clamp<utf8proc_ssize_t>(count, 0, std::ssize(buffer)));
  }
  // utf8proc's own reordering takes quadratic time on a long run of marks.
  for (auto run = parts.begin(); run != parts.end();) {
    run = std::find_if(run, parts.end(), combining_class);
    const auto end = std::find_if_not(run, parts.end(), combining_class);
    if (end - run > 1) std::ranges::stable_sort(run, end, {}, combining_class);
    run = end;
  }
  const auto options = static_cast<utf8proc_option_t>(UTF8PROC_COMPOSE | UTF8PROC_STABLE);
  const auto length = utf8proc_normalize_utf32(parts.data(), std::ssize(parts), options);
  return {parts.begin(), parts.begin() + std::max<utf8proc_ssize_t>(length, 0)};
}

char32_t lowercase(char32_t c) {
  return static_cast<char32_t>(utf8proc_tolower(static_cast<utf8proc_int32_t>(c)));
}

std::u32string lowercase(std::u32string_view text) {
  std::u32string lower(text);
  for (char32_t& c : lower) c = lowercase(c);
  return lower;
}

std::string lowercase(std::string_view utf8) { return to_utf8(lowercase(to_utf32(utf8))); }

bool is_letter(char32_t c) { return is_between(c, UTF8PROC_CATEGORY_LU, UTF8PROC_CATEGORY_LO); }
bool is_upper(char32_t c) { return category(c) == UTF8PROC_CATEGORY_LU; }
bool is_lower(char32_t c) { return category(c) == UTF8PROC_CATEGORY_LL; }
bool is_modifier_letter(char32_t c) { return category(c) == UTF8PROC_CATEGORY_LM; }
bool is_mark(char32_t c) { return is_between(c, UTF8PROC_CATEGORY_MN, UTF8PROC_CATEGORY_ME); }
bool is_number(char32_t c) { return is_between(c, UTF8PROC_CATEGORY_ND, UTF8PROC_CATEGORY_NO); }
bool is_punctuation(char32_t c) { return is_between(c, UTF8PROC_CATEGORY_PC, UTF8PROC_CATEGORY_PO); }

bool is_space(char32_t c) {
  return (c >= '\t' && c <= '\r') || c == 0x85 || is_between(c, UTF8PROC_CATEGORY_ZS, UTF8PROC_CATEGORY_ZP);
}

bool is_invisible(char32_t c) {
  return !is_space(c) &&
         (is_between(c, UTF8PROC_CATEGORY_CC, UTF8PROC_CATEGORY_CF) || (c >= 0xFE00 && c <= 0xFE0F));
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
