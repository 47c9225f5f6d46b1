#include "text/english.h"

#include <optional>
#include <utility>

#include "text/abbreviations.h"
#include "text/calendar.h"
#include "text/cursor.h"
#include "text/number_words.h"
#include "text/quantities.h"

namespace tacodca::text {
namespace {

/// "555-0142" or "202-555-0142".
std::optional<std::string> read_telephone_number(Cursor& cursor) {
  Cursor ahead = cursor;
  std::string words;
  for (int group = 0; group < 3; ++group) {
    const std::string digits = ahead.take_digits();
    if (digits.size() != 3 && digits.size() != 4) break;
    words += digit_words(digits);
    if (digits.size() == 4) {
      const bool is_round_range = group == 1 && digits.ends_with("00");  // 500-1000
      if (group == 0 || is_round_range) break;
      cursor = ahead;
      return words;
    }
    if (!ahead.take('-')) break;
    words += ", ";
  }
  return std::nullopt;
}

/// At a hyphen between digits: true of "10-20", false of "4-4-2".
bool is_range(const Cursor& hyphen) {
  const auto is_in_number = [](char32_t c) { return is_digit(c) || is_any_of(c, U".,:"); };
  std::ptrdiff_t before = -1;
  std::ptrdiff_t after = 1;
  while (is_in_number(hyphen.peek(before))) --before;
  while (is_in_number(hyphen.peek(after))) ++after;
  const bool chain_goes_on = hyphen.peek(after) == '-' && is_digit(hyphen.peek(after + 1));
  return hyphen.peek(before) != '-' && !is_letter(hyphen.peek(before)) && !chain_goes_on;
}

/// Empty for a mark that only parts two numbers.
const char* sign_word(const Cursor& cursor) {
  const char32_t before = cursor.peek(-1);
  const char32_t after = cursor.peek(1);
  const bool between_digits = is_digit(before) && is_digit(after);
  switch (cursor.peek()) {
    case '-':
      if (between_digits) return is_range(cursor) ? "to" : "";
      if (is_digit(before) && is_any_of(after, U"$£€")) return "to";
      if (before != 0 && !is_any_of(before, U" (=")) return nullptr;
      return is_digit(after) || (is_any_of(after, U"$£€.") && is_digit(cursor.peek(2))) ? "minus" : nullptr;
    case '/':
    case ':':
      return between_digits ? "" : nullptr;
    case 'x':
      return between_digits ? "by" : nullptr;
    case '#':
      return is_digit(after) ? "number" : nullptr;
    case '&':
      return "and";
    case '%':
      return "percent";
    case '+':
      return "plus";
    case '=':
      return "equals";
    case '@':
      return "at";
    case U'×':
      return "times";
    case U'±':
      return "plus or minus";
    case U'№':
      return "number";
    case U'§':
      return "section";
    default:
      return nullptr;
  }
}

std::optional<std::string> read_sign(Cursor& cursor) {
  const char* word = sign_word(cursor);
  if (word == nullptr) return std::nullopt;
  ++cursor.position;
  return word;
}

/// The first that fits wins, so the narrower come first.
std::optional<std::string> read_spoken_form(Cursor& cursor) {
  if (is_letter(cursor.peek()) && is_letter(cursor.peek(-1))) return std::nullopt;
  for (const auto read : {read_abbreviation, read_roman_numeral, read_time, read_date, read_telephone_number,
                          read_quantity, read_sign}) {
    if (auto words = read(cursor)) return words;
  }
  return std::nullopt;
}

}  // namespace

std::u32string normalize_english(std::u32string_view text) {
  std::u32string out;
  out.reserve(text.size());
  for (Cursor cursor{text}; !cursor.at_end();) {
    const auto words = read_spoken_form(cursor);
    if (!words) {
      out += text[cursor.position++];
      continue;
    }
    // Spoken forms are whole words: "MP3" gives "MP three".
    if (is_word_character(at(out, out.size() - 1))) out += ' ';
    out += to_utf32(*words);
    if (!words->empty() && is_word_character(cursor.peek())) out += ' ';
  }
  return out;
}

}  // namespace tacodca::text
