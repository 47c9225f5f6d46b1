#include "text/english/readers.h"
#include "text/english/vocabulary.h"
#include "text/number_words.h"

namespace tacodca::text::english {
namespace {

/// A 0 stands for any digit, and an underscore for a space, a hyphen or a dot. The longer come first.
constexpr std::u32string_view kNumberShapes[] = {
    U"0000_0000_0000_0000", U"1_(000)_000_0000",  U"1_(000)000_0000", U"1_000_000_0000", U"(000)_000_0000",
    U"(000)000_0000",       U"000-000-0000-0000", U"000_000_0000",    U"000-00-0000",    U"000-0000"};

/// Past the shape, if the text has it here.
std::optional<Cursor> end_of_shape(Cursor cursor, std::u32string_view shape) {
  for (const char32_t wanted : shape) {
    const char32_t c = cursor.peek();
    if (!(wanted == '0' ? is_digit(c) : wanted == '_' ? is_any_of(c, U" -.") : c == wanted))
      return std::nullopt;
    ++cursor.position;
  }
  return is_digit(cursor.peek()) ? std::nullopt : std::optional(cursor);
}

/// Other countries group their numbers in many ways, but begin with a plus or a zero.
std::optional<Cursor> end_of_foreign_number(Cursor cursor) {
  constexpr std::size_t kMaxDigits = 15;
  const bool has_plus = cursor.take('+');
  if (!has_plus && cursor.peek(cursor.peek() == '(' ? 1 : 0) != '0') return std::nullopt;
  std::size_t count = 0;
  for (Cursor ahead = cursor;;) {
    const bool bracketed = ahead.take('(');
    const std::size_t digits = ahead.take_digits().size();
    if (digits == 0 || count + digits > kMaxDigits || (bracketed && !ahead.take(')'))) break;
    count += digits;
    cursor = ahead;
    ahead.take(' ') || ahead.take('-');
  }
  return count >= (has_plus ? 8 : 10) ? std::optional(cursor) : std::nullopt;
}

/// After "PIN", "your code is" or "ending in".
bool introduces_code(Cursor cursor) {
  const std::u32string_view link = cursor.previous_word();
  const bool is_linked = is_among(link, U"is in with");
  if (is_linked) cursor.position -= link.size() + 1;
  const std::u32string word = lowercase(cursor.previous_word());
  return is_among(word, U"otp passcode password pin") || (word == U"code" && link == U"is") ||
         (is_among(word, U"ending ends") && is_linked &&
          !is_among(cursor.text.substr(cursor.position + link.size() + 1, 2), U"18 19 20"));
}

std::optional<Cursor> end_of_code(Cursor cursor) {
  const bool is_code = cursor.take_digits().size() >= 4 && !is_digit(cursor.peek(1));
  return is_code ? std::optional(cursor) : std::nullopt;
}

std::optional<Cursor> end_of_telephone_number(const Cursor& cursor) {
  for (const std::u32string_view shape : kNumberShapes) {
    const std::optional<Cursor> end = end_of_shape(cursor, shape);
    const bool is_round_range = end && shape == U"000-0000" && end->peek(-1) == '0' && end->peek(-2) == '0';
    if (end && !is_round_range) return end;
  }
  if (is_among(lowercase(cursor.previous_word()), U"call called calling dial dialed phone")) {
    for (const std::u32string_view shape : {U"911", U"999", U"112", U"411", U"0000000000"}) {
      if (const std::optional<Cursor> end = end_of_shape(cursor, shape)) return end;
    }
  }
  // A toll-free number that goes on in letters.
  if (const auto end = end_of_shape(cursor, U"1-800"); end && end->peek() == '-' && is_upper(end->peek(1)))
    return end;
  return introduces_code(cursor) ? end_of_code(cursor) : end_of_foreign_number(cursor);
}

Reading read_ip_address(Cursor& cursor) {
  Cursor ahead = cursor;
  std::string words;
  for (int part = 0; part < 4; ++part) {
    if (part > 0 && !ahead.take('.')) return std::nullopt;
    const std::string digits = ahead.take_digits();
    if (digits.empty() || digits.size() > 3) return std::nullopt;
    words += (part > 0 ? " dot " : "") + digit_words(digits);
  }
  if (is_letter(cursor.peek(-1)) || (ahead.peek() == '.' && is_digit(ahead.peek(1)))) return std::nullopt;
  cursor = ahead;
  return words;
}

}  // namespace

Reading read_telephone_number(Cursor& cursor) {
  if (!is_digit(cursor.peek()) && !is_any_of(cursor.peek(), U"+(")) return std::nullopt;
  const std::optional<Cursor> end = end_of_telephone_number(cursor);
  if (!end) return read_ip_address(cursor);
  const std::string start = cursor.take('+') ? "plus " : "";
  std::string groups;
  while (cursor.position < end->position) {
    const std::string digits = cursor.take_digits();
    if (digits.empty()) ++cursor.position;
    const std::string words = digits == "800" ? cardinal_words(digits) : digit_words(digits);
    if (!digits.empty()) groups += (groups.empty() ? "" : ", ") + words;
  }
  return start + groups;
}

}  // namespace tacodca::text::english
