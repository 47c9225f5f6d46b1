#include <algorithm>

#include "text/english/amounts.h"
#include "text/english/readers.h"
#include "text/english/vocabulary.h"
#include "text/number_words.h"

namespace tacodca::text::english {
namespace {

/// A number that nothing marks as an amount: it may be a year or a code.
std::string bare_words(const Number& number, bool is_in_a_code = false) {
  constexpr std::size_t kLongestUngroupedAmount = 12;
  const std::string& digits = number.whole;
  if (number.grouped || !number.decimals.empty()) return amount_words(number);
  if (digits.size() == 4 && digits >= "1010" && digits <= "2099") return year_words(digits);
  if (digits[0] == '0' || digits.size() > (is_in_a_code ? 3 : kLongestUngroupedAmount))
    return digit_words(digits);
  return cardinal_words(digits);
}

bool take_ordinal_suffix(Cursor& cursor) {
  for (const auto* suffix : {U"st", U"nd", U"rd", U"th"}) {
    if (cursor.take_word_in_any_case(suffix)) return true;
  }
  return false;
}

std::string fraction_words(const std::string& top, const std::string& bottom, bool after_whole) {
  const bool one = top == "1";
  std::string part = bottom == "2"   ? (one ? "half" : "halve")
                     : bottom == "4" ? "quarter"
                                     : ordinal_words(bottom);
  if (part.starts_with("one ")) part.erase(0, 4);
  const char* article = part.starts_with('e') ? "an" : "a";
  return (one && after_whole ? article : cardinal_words(top)) + ' ' + part + (one ? "" : "s");
}

/// Whether the "7/10" between the cursors is a score: one of the words just before it or the one after says
/// so.
bool is_score(Cursor before, const Cursor& after) {
  constexpr int kWordsBack = 4;
  if (is_among(after.next_word(), U"marks points stars")) return true;
  if (is_among(after.next_word(), U"a an of off") || Cursor(after).take('"')) return false;
  if (Cursor unit = after; !take_unit(unit, true).empty()) return false;
  for (int back = 0; back < kWordsBack && before.peek(-1) == ' '; ++back) {
    const std::ptrdiff_t gap = before.peek(-2) == ':' ? 2 : 1;
    std::ptrdiff_t length = 0;
    while (is_letter(before.peek(-gap - length - 1))) ++length;
    before = before.moved(-gap - length);
    if (is_among(
            lowercase(before.rest().substr(0, length)),
            U"gave get gets give gives got grade graded rate rated rates rating score scored scores solid"))
      return true;
  }
  return false;
}

/// "¾", "3/4" or "22/3", but not "24/7", "9/11" or "2019/20".
Reading read_fraction(Cursor& cursor, bool after_whole) {
  if (is_any_of(cursor.peek(), U"¼½¾") || (cursor.peek() >= U'⅐' && cursor.peek() <= U'⅞')) {
    const std::u32string parts = decompose(cursor.text.substr(cursor.position++, 1));
    return fraction_words(to_utf8(parts[0]), to_utf8(parts.substr(2)), after_whole);
  }
  Cursor ahead = cursor;
  const std::string top = ahead.take_digits();
  const bool is_in_a_code = cursor.peek(-1) == '/' || (cursor.peek(-1) == '-' && is_letter(cursor.peek(-2)));
  if (top.empty() || top[0] == '0' || is_in_a_code || !(ahead.take('/') || ahead.take(U" / ")))
    return std::nullopt;
  const std::string bottom = ahead.take_digits();
  const std::u32string_view written = cursor.text.substr(cursor.position, ahead.position - cursor.position);
  const bool is_years = top.size() == 4 && top >= "1010" && top <= "2099" && bottom.size() % 2 == 0;
  if (bottom.empty() || bottom[0] == '0' || is_years || is_among(written, U"24/7 9/11 50/50 20/20"))
    return std::nullopt;
  const bool is_marked = take_ordinal_suffix(ahead) || ahead.take_word(U"ths") || ahead.take_word(U"rds");
  if (ahead.peek() == '/' || (ahead.peek() == '.' && is_digit(ahead.peek(1)))) return std::nullopt;

  const bool is_proper = std::pair(top.size(), top) < std::pair(bottom.size(), bottom);
  const bool is_usual = bottom.size() == 1 || is_among(to_utf32(bottom), U"10 12 16 32 64") ||
                        (top == "1" && is_among(to_utf32(bottom), U"20 50 100 1000"));
  if (after_whole && !is_proper) return std::nullopt;
  const bool may_be_score =
      !after_whole && !is_marked && (is_proper || top == bottom) && (bottom == "5" || bottom.size() > 1);
  if (may_be_score && (written == U"10/10" || is_score(cursor, ahead))) {
    cursor = ahead;
    return cardinal_words(top) + " out of " + cardinal_words(bottom);
  }
  cursor = ahead;
  if (written == U"1/2" && !after_whole && is_among(ahead.next_word(), U"a an")) return "half";
  if (is_marked || (is_proper && is_usual)) return fraction_words(top, bottom, after_whole);
  return cardinal_words(top) + " over " + cardinal_words(bottom);
}

/// The 10" of 5'10".
Reading read_inches(Cursor& cursor) {
  Cursor ahead = cursor;
  if (!ahead.take('\'')) return std::nullopt;
  ahead.take(' ');
  const std::string inches = ahead.take_digits();
  if (!is_between(inches, 0, 11) || !(ahead.take('"') || ahead.take(U"''"))) return std::nullopt;
  cursor = ahead;
  return cardinal_words(inches) + (inches == "1" ? " inch" : " inches");
}

/// A quotation mark means inches where it cannot be closing a quotation.
bool take_inch_mark(Cursor& cursor) {
  constexpr std::size_t kLookBack = 1000;
  if (cursor.peek() != '"' || is_any_of(cursor.peek(1), U".,!?")) return false;
  const std::size_t begin = cursor.position - std::min(cursor.position, kLookBack);
  const std::size_t last = cursor.text.substr(begin, cursor.position - begin).rfind('"');
  return (last == cursor.text.npos || is_digit(at(cursor.text, begin + last - 1))) && cursor.take('"');
}

/// After the first number of "1500-2000 kg", which is then no year.
bool begins_range_of_measures(Cursor cursor) {
  if (!cursor.take('-') || !at_number(cursor)) return false;
  take_number(cursor);
  return !take_unit(cursor, false).empty();
}

/// A whole number that its ending makes an ordinal, a decade, a height or a mixed fraction.
Reading read_ending(Cursor& cursor, const Number& number) {
  if (take_ordinal_suffix(cursor)) return ordinal_words(number.whole);
  if (cursor.take_word(U"s") || (number.whole.ends_with('0') && cursor.take_word(U"'s")))
    return plural_words(bare_words(number));
  if (Cursor ahead = cursor; number.whole.size() == 3 && (ahead.take(U"(k)") || ahead.take(U"(b)"))) {
    cursor = ahead;  // A section of the tax code: "401(k)".
    return digit_words(number.whole.substr(0, 1)) + ' ' + pair_words(number.whole.substr(1)) + ' ' +
           to_utf8(ahead.peek(-2));
  }
  if (const Reading inches = read_inches(cursor))
    return amount_words(number) + (number.is_one() ? " foot " : " feet ") + *inches;
  Cursor ahead = cursor;
  ahead.take(' ') || ahead.take('-');
  const Reading fraction = number.whole.size() <= 3 ? read_fraction(ahead, true) : std::nullopt;
  if (!fraction) return std::nullopt;
  cursor = ahead;
  return amount_words(number) + " and " + *fraction + take_unit(cursor, false);
}

/// The "e-3" of "2.5e-3"; otherwise nothing.
std::string take_power_of_ten(Cursor& cursor) {
  Cursor ahead = cursor;
  if (!ahead.take('e') && !ahead.take('E')) return {};
  const bool is_negative = !ahead.take('+') && ahead.take('-');
  const std::string power = ahead.take_digits();
  if (power.empty() || power.size() > 3 || is_word_character(ahead.peek())) return {};
  cursor = ahead;
  return std::string(" times ten to the power of ") + (is_negative ? "minus " : "") + cardinal_words(power);
}

/// Whether the number at the cursor is a version or a section, in which ".12" is twelve.
bool is_version(const Cursor& cursor, std::u32string_view next_word) {
  const std::u32string_view word = cursor.previous_word();
  if (is_counted(word) || (lowercase(cursor.peek(-1)) == 'v' && !is_letter(cursor.peek(-2)))) return true;
  if (is_among(lowercase(word),
               U"android clang cmake cuda debian django gcc ios java kernel kubernetes linux macos node "
               U"numpy perl php python pytorch release ruby rust ubuntu windows"))
    return true;
  const bool is_within_sentence = !cursor.moved(-1 - std::ssize(word)).previous_word().empty();
  const bool counts_things = (next_word.size() > 3 && next_word.ends_with('s')) || next_word == U"percent";
  return follows_name(cursor) && is_within_sentence && !counts_things && !is_in_capitals(word) &&
         word != U"Pi";
}

std::string read_number(Cursor& cursor) {
  const Cursor begin = cursor;
  const bool after_letter =
      is_letter(cursor.peek(-1)) && (cursor.peek(-1) != 'x' || !is_digit(cursor.peek(-2)));
  const bool after_slash = cursor.peek(-1) == '/' && is_digit(cursor.peek(-2));
  const Number number = take_number(cursor);
  if (const Reading words = number.decimals.empty() ? read_ending(cursor, number) : std::nullopt)
    return *words;

  if (const std::string power = after_letter ? "" : take_power_of_ten(cursor); !power.empty())
    return amount_words(number) + power;

  const bool counts_people =
      is_among(cursor.moved(cursor.at_end() ? 0 : 1).next_word(),
               U"copies customers downloads followers people subscribers users viewers views");
  const bool is_rounded =
      !number.decimals.empty() && !after_letter && is_any_of(cursor.peek(), U"MB");  // "8.1M"
  const std::string scale = take_scale(cursor, counts_people || is_rounded);
  const std::string unit = after_letter ? "" : take_unit(cursor, number.is_one() && scale.empty());
  if (!scale.empty() || !unit.empty()) return amount_words(number) + scale + unit;
  if (const std::string rate = take_rate(cursor); !rate.empty()) return amount_words(number) + rate;

  if (take_inch_mark(cursor)) return amount_words(number) + (number.is_one() ? " inch" : " inches");
  if (begins_range_of_measures(cursor)) return amount_words(number);

  std::string words =
      bare_words(number, after_letter || after_slash || (is_upper(cursor.peek()) && number.whole.size() > 4));
  const bool has_third_part = cursor.peek() == '.' && is_digit(cursor.peek(1));
  if (!number.whole.empty() && number.decimals.size() == 2 && number.decimals != "00" &&
      (has_third_part || is_version(begin, cursor.next_word()))) {
    words = cardinal_words(number.whole) + " point " + pair_words(number.decimals);
  } else if (number.decimals.empty() && number.whole.size() <= 3 && is_counted(begin.previous_word())) {
    words = cardinal_words(number.whole);  // "Chapter 01"
  }
  while (cursor.peek() == '.' && is_digit(cursor.peek(1))) {  // A version: 1.2.3
    cursor.take('.');
    words += " point " + bare_words({cursor.take_digits()});
  }
  return words;
}

}  // namespace

Reading read_quantity(Cursor& cursor) {
  if (const Reading fraction = read_fraction(cursor, false)) return *fraction + take_unit(cursor, true);
  if (at_number(cursor)) return read_number(cursor);
  return std::nullopt;
}

}  // namespace tacodca::text::english
