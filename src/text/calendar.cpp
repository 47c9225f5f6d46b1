#include "text/calendar.h"

#include <algorithm>
#include <array>

#include "text/number_words.h"

namespace tacodca::text {
namespace {

constexpr std::array<std::string_view, 12> kMonths{"January",   "February", "March",    "April",
                                                   "May",       "June",     "July",     "August",
                                                   "September", "October",  "November", "December"};

bool is_between(const std::string& digits, int least, int most) {
  return !digits.empty() && digits.size() <= 2 && std::stoi(digits) >= least && std::stoi(digits) <= most;
}

/// The "05" of ":05", or nothing.
std::string take_sixtieths(Cursor& cursor, char32_t separator) {
  Cursor ahead = cursor;
  if (!ahead.take(separator)) return {};
  std::string digits = ahead.take_digits();
  if (digits.size() != 2 || !is_between(digits, 0, 59)) return {};
  cursor = ahead;
  return digits;
}

std::string take_half_of_day(Cursor& cursor) {
  Cursor ahead = cursor;
  ahead.take(' ');
  const bool is_morning = lowercase(ahead.peek()) == 'a';
  if (ahead.take_word_in_any_case(is_morning ? U"a.m" : U"p.m")) {
    // The last dot stays when it ends the sentence too.
    Cursor after_dot = ahead;
    if (after_dot.take('.') && !after_dot.at_end() && !is_upper(after_dot.next_visible())) ahead = after_dot;
  } else if (!ahead.take_word_in_any_case(is_morning ? U"am" : U"pm")) {
    return {};
  }
  cursor = ahead;
  return is_morning ? " A M" : " P M";
}

bool follows_month(Cursor cursor) {
  const bool shortened = cursor.peek(-1) == ' ' && cursor.peek(-2) == '.';
  if (cursor.peek(-1) != ' ') return false;
  const std::size_t end = cursor.position - (shortened ? 2 : 1);
  std::size_t begin = end;
  while (is_letter(at(cursor.text, begin - 1))) --begin;
  const std::string word = to_utf8(cursor.text.substr(begin, end - begin));
  return std::ranges::any_of(kMonths, [&](std::string_view month) {
    return shortened ? word.size() >= 3 && word != month && month.starts_with(word) : word == month;
  });
}

}  // namespace

std::optional<std::string> read_time(Cursor& cursor) {
  Cursor ahead = cursor;
  const std::string hour = ahead.take_digits();
  if (!is_between(hour, 0, 24)) return std::nullopt;
  const bool has_colon = ahead.peek() == ':';
  const std::string minutes = take_sixtieths(ahead, has_colon ? ':' : '.');
  const std::string seconds = minutes.empty() ? "" : take_sixtieths(ahead, ':');
  const std::string half = is_between(hour, 1, 12) ? take_half_of_day(ahead) : "";
  if (half.empty() && (!has_colon || minutes.empty())) return std::nullopt;

  cursor = ahead;
  std::string words = cardinal_words(hour);
  if (!minutes.empty() && minutes != "00") {
    words += ' ' + pair_words(minutes);
  } else if (half.empty()) {
    cursor.take_word_in_any_case(U" o'clock");
    words += is_between(hour, 1, 12) ? " o'clock" : " hundred";
  }
  if (!seconds.empty() && seconds != "00") {
    words += " and " + cardinal_words(seconds) + (seconds == "01" ? " second" : " seconds");
  }
  return words + half;
}

std::optional<std::string> read_date(Cursor& cursor) {
  Cursor ahead = cursor;
  const std::string first = ahead.take_digits();
  const bool number_goes_on = is_letter(ahead.peek()) || ahead.peek() == '%' ||
                              (is_any_of(ahead.peek(), U".,:/") && is_digit(ahead.peek(1)));
  if (is_between(first, 1, 31) && !number_goes_on && follows_month(cursor)) {
    cursor = ahead;
    return ordinal_words(first);
  }
  if (first.size() != 4 || first[0] == '0' || !ahead.take('-')) return std::nullopt;
  const std::string month = ahead.take_digits();
  if (month.size() != 2 || !is_between(month, 1, 12) || !ahead.take('-')) return std::nullopt;
  const std::string day = ahead.take_digits();
  if (day.size() != 2 || !is_between(day, 1, 31)) return std::nullopt;
  cursor = ahead;
  return std::string(kMonths[std::stoi(month) - 1]) + ' ' + ordinal_words(day) + ", " + year_words(first);
}

}  // namespace tacodca::text
