#include "text/tidy.h"

#include <algorithm>

#include "text/icu.h"
#include "text/language.h"
#include "text/unicode.h"

namespace tacodca::text {
namespace {

bool is_needed_joiner(char32_t c, char32_t previous) {
  return (c == 0x200C || c == 0x200D) && previous >= 0x0600 && previous <= 0x0DFF &&
         (is_letter(previous) || is_mark(previous));
}

std::u32string plain_form(char32_t c) {
  if (c < 0x80) return {c == '`' ? U'\'' : c};
  if (is_any_of(c, U"‘’‚‛′´‹›")) return U"'";
  if (is_any_of(c, U"“”„‟″«»")) return U"\"";
  if (is_any_of(c, U"‐‑‒–−")) return U"-";
  if (is_any_of(c, U"—―⸺")) return U" - ";  // A pause, which the spaces tell from a hyphen.
  if (c == U'…') return U"...";
  if (c == U'℃') return U"°C";
  if (c == U'℉') return U"°F";
  if (c == U'⁄') return U"/";
  if (c >= U'ﬀ' && c <= U'ﬆ') {
    constexpr const char32_t* kLigatures[] = {U"ff", U"fi", U"fl", U"ffi", U"ffl", U"st", U"st"};
    return kLigatures[c - U'ﬀ'];
  }
  if (c >= U'０' && c <= U'ｚ' && is_word_character(c)) return {static_cast<char32_t>(c - U'０' + '0')};
  return {c};
}

}  // namespace

std::size_t colour_code_length(std::u32string_view text) {
  if (!text.starts_with(U"\x1b[")) return 0;
  const std::size_t end = text.find_first_not_of(U"0123456789;", 2);
  return at(text, end) == 'm' ? end + 1 : 0;
}

std::size_t wrap_length(std::u32string_view text, std::size_t index) {
  constexpr std::u32string_view kConjunctions = U"and or to und oder bis et ou y o e en of";
  constexpr std::u32string_view kCompoundStarts =
      U"all cross ex far full good great half high ill long low much non old one self short so three two "
      U"well "
      U"twenty thirty forty fifty sixty seventy eighty ninety";
  const std::size_t hyphen = is_space(text[index]) ? index - 1 : index;
  if (!is_any_of(at(text, hyphen), U"-‐\u00AD") || !is_letter(at(text, hyphen - 1))) return 0;
  std::size_t next = hyphen + 1;
  while (is_any_of(at(text, next), U" \t\r")) ++next;
  if (at(text, next++) != '\n') return 0;
  while (is_any_of(at(text, next), U" \t")) ++next;

  std::size_t begin = hyphen;
  std::size_t end = next;
  while (is_letter(at(text, begin - 1))) --begin;
  while (is_letter(at(text, end))) ++end;
  if (end == next || is_among(text.substr(next, end - next), kConjunctions)) return 0;
  const bool is_compound = at(text, begin - 1) == '-' || at(text, end) == '-' || !is_lower(text[next]) ||
                           is_among(lowercase(text.substr(begin, hyphen - begin)), kCompoundStarts);
  return is_compound && index == hyphen && text[hyphen] != 0xAD ? 0 : next - index;
}

std::u32string tidy_spacing(std::u32string_view text) {
  std::u32string out;
  out.reserve(text.size());
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char32_t c = text[i];
    const char32_t previous = at(out, out.size() - 1);
    if (const std::size_t length = colour_code_length(text.substr(i)); length > 0) {
      i += length - 1;
    } else if (is_space(c)) {
      if (previous != ' ') out += ' ';
    } else if (!is_invisible(c) || is_needed_joiner(c, previous)) {
      out += c;
    }
  }
  return out;
}

std::u32string tidy(std::u32string_view text) {
  std::u32string joined;
  for (std::size_t i = 0; i < text.size(); ++i) {
    i += wrap_length(text, i);
    joined += text[i];
  }
  std::u32string plain;
  plain.reserve(text.size());
  // Composing first, because NFC itself turns some characters into typographic ones.
  for (const char32_t c : compose(tidy_spacing(joined))) plain += plain_form(c);
  return compose(tidy_spacing(plain));
}

std::size_t footnote_length(std::u32string_view text, std::size_t index) {
  constexpr std::size_t kLongest = 24;
  // After these a bracket is an index, and a raised digit a power.
  constexpr std::u32string_view kOperands = U"args argv arr array cos data items list log sin tan values";
  if (at(text, index) != '[' && !is_any_of(at(text, index), kRaisedDigits)) return 0;
  std::size_t begin = index;
  while (index - begin < kLongest && is_letter(at(text, begin - 1))) --begin;
  const bool after_word = index - begin >= 3 && !is_among(text.substr(begin, index - begin), kOperands);
  if (!after_word && !is_any_of(at(text, index - 1), U".,;:!?\"'”’")) return 0;
  std::size_t end = index;
  while (is_any_of(at(text, end), kRaisedDigits)) ++end;
  while (at(text, end) == '[') {
    const std::size_t close = text.substr(0, end + kLongest).find(']', end);
    if (close == text.npos) break;
    const std::u32string_view inside = text.substr(end + 1, close - end - 1);
    const bool is_numbers =
        is_any_of(at(inside, 0), U"123456789") && inside.find_first_not_of(U"0123456789,-– ") == text.npos;
    if (!is_numbers && inside != U"citation needed" && !inside.starts_with(U"note ")) break;
    end = close + 1;
  }
  return is_word_character(at(text, end)) ? 0 : end - index;
}

std::u32string without_footnote_marks(std::u32string_view text) {
  std::u32string kept;
  for (std::size_t i = 0; (i += footnote_length(text, i)) < text.size(); ++i) kept += text[i];
  return kept;
}

std::u32string lowercase_in(std::string_view language, std::u32string_view text) {
  std::u16string wide = to_utf16(text);
  std::ranges::replace(wide, u'İ', u'i');  // Outside Turkish, ICU would keep its dot as a second mark.
  const std::string locale = primary_language(language);
  // Some letters have a composed form in lower case only.
  return compose(icu_text([&](UChar* out, int capacity, UErrorCode* status) {
    return u_strToLower(out, capacity, wide.data(), std::ssize(wide), locale.c_str(), status);
  }));
}

std::u32string_view trim_spaces(std::u32string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

}  // namespace tacodca::text
