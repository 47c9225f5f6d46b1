#include <algorithm>

#include "text/english/dictionary.h"
#include "text/english/readers.h"
#include "text/english/vocabulary.h"
#include "text/number_words.h"

namespace tacodca::text::english {
namespace {

constexpr std::ptrdiff_t kLongestAddress = 300;

/// Endings that make a name an address by themselves. "it" or "us" may be a word after a missing space.
constexpr std::u32string_view kDomainsAndFileTypes =
    U"ai app au biz br ca ch cn com de dev edu es eu fr gov info io jp mil net nl nz org pl ru se tv uk xyz "
    U"csv doc docx exe gif htm html jpeg jpg js json md pdf png py txt wav xls xlsx xml zip "
    U"avi bat bin cfg conf cpp css dll env epub flac gz hpp ini ipynb iso java jsx lock log m4a mkv mov mp3 "
    U"mp4 ogg php "
    U"ppt pptx rb rs rtf sh sql svg tar toml ts tsv tsx webp yaml yml";

constexpr Expansion kMarks[] = {{U".", "dot"},       {U"/", "slash"},         {U"@", "at"},
                                {U":", "colon"},     {U"-", "dash"},          {U"_", "underscore"},
                                {U"~", "tilde"},     {U"?", "question mark"}, {U"=", "equals"},
                                {U"&", "ampersand"}, {U"#", "hash"},          {U"%", "percent"},
                                {U"+", "plus"}};

bool is_address_character(char32_t c) {
  return is_letter(c) || is_digit(c) || is_any_of(c, U"./@:-_~?=&#%+");
}

/// What could be an address from here, without the punctuation of its sentence.
std::u32string_view address_at(const Cursor& cursor) {
  std::ptrdiff_t length = 0;
  while (length < kLongestAddress && is_address_character(cursor.peek(length))) ++length;
  while (length > 0 && is_any_of(cursor.peek(length - 1), U".:-?_")) --length;
  return cursor.text.substr(cursor.position, length);
}

bool is_address(std::u32string_view text) {
  if (text.find('.') == text.npos && text.find(U"://") == text.npos) return false;
  if (text.find(U"..") != text.npos || text.find(U"--") < text.find('.')) return false;
  const std::u32string lower = lowercase(text);
  if (lower.starts_with(U"www.") || text.find(U"://") == Cursor{text}.take_letters().size()) return true;
  const std::u32string_view host = text.substr(0, text.find_first_of(U"/:?"));
  const std::size_t dot = host.rfind('.');
  if (dot == text.npos || !is_letter(at(host, dot + 1))) return false;
  const std::u32string_view ending = host.substr(dot + 1);
  // A missing space leaves a word after the dot. What is no word is the type of a file.
  const bool is_no_word = dot >= 3 && ending.size() <= 5 &&
                          std::ranges::all_of(ending, [](char32_t c) { return c >= 'a' && c <= 'z'; }) &&
                          (ending.size() == 1 ? is_among(ending, U"c h") : !find_entry(ending));
  return is_no_word || host.find('@') < dot ||
         is_among(is_in_capitals(host.substr(0, 2)) ? lowercase(ending) : ending, kDomainsAndFileTypes);
}

std::string name_words(std::u32string_view letters) {
  const std::u32string lower = lowercase(letters);
  const bool is_short_word = is_among(lower, U"an at be by co do go in is it me my no of on or to up we");
  const bool has_vowel = lower.find_first_of(U"aeiouy") != lower.npos;
  const bool is_spelled = lower.size() <= 2 ? !is_short_word
                          : lower.size() <= 4
                              ? !is_pronounceable(lower) || is_among(lower, U"abc api edu mit")
                              : !has_vowel;
  if (is_among(lower, U"yaml toml")) return to_utf8(lower);
  if (lower == U"gmail") return "G mail";
  return is_spelled && lower.back() < 0x80 ? letter_names(letters) : to_utf8(lower);
}

std::string address_words(std::u32string_view address) {
  std::string words;
  for (Cursor cursor{address}; !cursor.at_end();) {
    if (!words.empty()) words += ' ';
    if (is_digit(cursor.peek())) {
      words += digit_words(cursor.take_digits());
    } else if (is_letter(cursor.peek())) {
      words += name_words(cursor.take_letters());
    } else {
      words += expansion_of(address.substr(cursor.position++, 1), kMarks);
    }
  }
  return words;
}

}  // namespace

Reading read_web_address(Cursor& cursor) {
  // Only from the start of a run, so that a long one is not searched again and again.
  const char32_t before = cursor.peek(-1);
  if (is_word_character(before) ||
      (is_address_character(before) && is_word_character(cursor.peek(-2)) && before != ':'))
    return std::nullopt;
  const std::u32string_view address = address_at(cursor);
  if (!is_address(address)) return std::nullopt;
  cursor.position += address.size();
  return address_words(address);
}

Reading read_path(Cursor& cursor) {
  if (cursor.peek() != '/' || !is_letter(cursor.peek(1)) || (cursor.position > 0 && cursor.peek(-1) != ' '))
    return std::nullopt;
  const std::u32string_view path = address_at(cursor);
  if (path.find('/', 1) >= path.size() - 1) return std::nullopt;
  cursor.position += path.size();
  return address_words(path);
}

}  // namespace tacodca::text::english
