#include "text/english.h"

#include <algorithm>

#include "text/english/readers.h"
#include "text/tidy.h"

namespace tacodca::text {
namespace {

using namespace english;

/// The first that fits wins, so the narrower come first.
constexpr Reader kAtLetters[] = {read_web_address,   read_money, read_calendar_name,
                                 read_street_word,   read_state, read_abbreviation,
                                 read_roman_numeral, read_sign,  read_letter_a};
constexpr Reader kAtDigits[] = {read_web_address, read_numeric_date, read_telephone_number, read_time,
                                read_day,         read_quarter,      read_house_number,     read_zip_code,
                                read_money,       read_quantity};
constexpr Reader kAtSigns[] = {read_path,     read_telephone_number, read_money,
                               read_quantity, read_exponent,         read_sign};

Reading read_spoken_form(Cursor& cursor, const EnglishOptions& options) {
  const char32_t c = cursor.peek();
  const bool is_greek = c >= U'Α' && c <= U'ω';  // It may be a sign, as in "rθ".
  const bool is_in_word =
      is_mark(c) || (is_letter(c) && !is_greek && (is_letter(cursor.peek(-1)) || is_mark(cursor.peek(-1))));
  if (c == ' ' || is_in_word) return std::nullopt;
  using Readers = std::span<const Reader>;
  for (const Reader read : is_letter(c) ? Readers(kAtLetters) : is_digit(c) ? Readers(kAtDigits) : kAtSigns) {
    if (Reading words = read(cursor)) return words;
  }
  return is_upper(c) ? read_initialism(cursor, options.is_known) : std::nullopt;
}

/// The digits of other scripts, and numerals such as Ⅳ, as the readers expect them.
std::u32string with_plain_numerals(std::u32string_view text) {
  std::u32string plain;
  plain.reserve(text.size());
  for (const char32_t c : text) {
    if (c >= U'Ⅰ' && c <= U'ⅿ') {
      plain += decompose({&c, 1});
    } else {
      plain += c >= 0x80 && digit_value(c) >= 0 ? U'0' + digit_value(c) : c;
    }
  }
  return plain;
}

/// "file(s)" is read as "files".
std::u32string with_plain_plurals(std::u32string_view text) {
  std::u32string plain;
  for (Cursor cursor{text}; !cursor.at_end();) {
    const bool after_word = cursor.peek() == '(' && is_letter(cursor.peek(-1)) && is_letter(cursor.peek(-2));
    const std::u32string_view ending = after_word ? cursor.moved(1).take_letters() : U"";
    if (is_among(ending, U"s es ren S") && cursor.peek(std::ssize(ending) + 1) == ')') {
      plain += ending;
      cursor.position += ending.size() + 2;
    } else {
      plain += text[cursor.position++];
    }
  }
  return plain;
}

}  // namespace

std::u32string normalize_english(std::u32string_view written, const EnglishOptions& options) {
  const std::u32string text = with_plain_plurals(with_plain_numerals(written));
  std::u32string out;
  out.reserve(text.size());
  for (Cursor cursor{text}; !cursor.at_end();) {
    const Reading words = read_spoken_form(cursor, options);
    if (!words) {
      out += text[cursor.position++];
      continue;
    }
    // Spoken forms are whole words: "B2B" gives "B two B".
    if (is_word_character(at(out, out.size() - 1)) || (out.ends_with(')') && !words->empty())) out += ' ';
    out += to_utf32(*words);
    if (!words->empty() && is_word_character(cursor.peek())) out += ' ';
  }
  std::ranges::replace(out, kLetterA, options.letter_a);
  return out;
}

std::vector<bool> within_english_forms(std::u32string_view text) {
  std::vector<bool> within(text.size());
  for (Cursor cursor{text}; !cursor.at_end();) {
    std::size_t index = cursor.position;
    if (!read_spoken_form(cursor, {})) {
      ++cursor.position;
      continue;
    }
    while (index < cursor.position) within[index++] = true;
  }
  return within;
}

std::vector<std::u32string> uncertain_english_numbers(std::u32string_view text) {
  std::vector<std::u32string> numbers;
  for (Cursor cursor{text}; !cursor.at_end();) {
    const Cursor start = cursor;
    if (!read_spoken_form(cursor, {})) {
      ++cursor.position;
    } else if (is_ambiguous_date(start)) {
      numbers.emplace_back(text.substr(start.position, cursor.position - start.position));
    }
  }
  return numbers;
}

}  // namespace tacodca::text
