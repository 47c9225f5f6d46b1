#include "text/english/amounts.h"

#include "text/english/vocabulary.h"
#include "text/number_words.h"

namespace tacodca::text::english {
namespace {

void take_groups(Cursor& cursor, char32_t separator, Number& number) {
  for (Cursor ahead = cursor; ahead.take(separator); cursor = ahead) {
    const std::string group = ahead.take_digits();
    if (group.size() != 3) return;
    // "250 500" is two numbers, and "10 555-0142" ends in a telephone number.
    const bool is_pair = number.whole.size() == 3 && !is_digit(ahead.peek(1));
    if (separator == ' ' && group[0] != '0' && (is_pair || is_any_of(ahead.peek(), U"-/"))) return;
    number.whole += group;
    number.grouped = true;
  }
}

}  // namespace

bool at_number(const Cursor& cursor) {
  const char32_t before = cursor.peek(-1);
  return is_digit(cursor.peek()) || (cursor.peek() == '.' && is_digit(cursor.peek(1)) &&
                                     !is_word_character(before) && !is_any_of(before, U".)\"'"));
}

Number take_number(Cursor& cursor) {
  const bool ends_a_name = is_letter(cursor.peek(-1));
  Number number{cursor.take_digits()};
  if (!number.whole.empty() && number.whole.size() <= 3 && number.whole[0] != '0')
    take_groups(cursor, cursor.peek() == ' ' && !ends_a_name ? ' ' : ',', number);
  if (cursor.peek() == '.' && is_digit(cursor.peek(1))) {
    cursor.take('.');
    number.decimals = cursor.take_digits();
  }
  return number;
}

std::string amount_words(const Number& number) {
  std::string whole = number.whole.empty() ? "" : cardinal_words(number.whole);
  if (number.decimals.empty()) return whole;
  return (whole.empty() ? "point " : whole + " point ") + digit_words(number.decimals);
}

std::string take_scale(Cursor& cursor, bool short_forms) {
  constexpr Expansion kScales[] = {{U"thousand k", " thousand"},
                                   {U"million m mm mn mil mln", " million"},
                                   {U"billion b bn bln", " billion"},
                                   {U"trillion t tn trn", " trillion"}};
  Cursor ahead = cursor;
  const bool spaced = ahead.take(' ');
  const std::u32string_view word = ahead.take_letters();
  const char* scale = expansion_of(lowercase(word), kScales);
  if (scale == nullptr || is_word_character(ahead.peek())) return {};
  const bool is_short = word.size() <= 3 && word != U"bn";
  const bool is_another_word = spaced && word.size() == 1 && is_any_of(ahead.peek(), U"-'");
  if ((is_short && !short_forms) || is_another_word) return {};
  cursor = ahead;
  return scale;
}

}  // namespace tacodca::text::english
