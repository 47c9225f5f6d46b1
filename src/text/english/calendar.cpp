#include <array>
#include <utility>

#include "text/english/readers.h"
#include "text/english/vocabulary.h"
#include "text/number_words.h"

namespace tacodca::text::english {
namespace {

constexpr Expansion kMonths[] = {{U"january jan", "January"},
                                 {U"february feb", "February"},
                                 {U"march mar", "March"},
                                 {U"april apr", "April"},
                                 {U"may", "May"},
                                 {U"june jun", "June"},
                                 {U"july jul", "July"},
                                 {U"august aug", "August"},
                                 {U"september sep sept", "September"},
                                 {U"october oct", "October"},
                                 {U"november nov", "November"},
                                 {U"december dec", "December"}};

constexpr Expansion kWeekdays[] = {
    {U"Mon", "Monday"}, {U"Tue Tues", "Tuesday"}, {U"Wed", "Wednesday"}, {U"Thu Thur Thurs", "Thursday"},
    {U"Fri", "Friday"}, {U"Sat", "Saturday"},     {U"Sun", "Sunday"}};

const char* month_named(std::u32string_view word) {
  return word.size() < 3 || word.size() > 9 ? nullptr : expansion_of(lowercase(word), kMonths);
}

bool is_also_a_verb(std::u32string_view month) { return is_among(month, U"may march mar"); }
bool is_year(const std::string& digits) { return digits.size() == 4 && digits[0] != '0'; }

/// "in Sept." or "next Tues", but not "by Sun Tzu".
bool is_introduced(const Cursor& word, const Cursor& end) {
  return is_upper(word.peek()) && is_lower(word.peek(1)) && !is_upper(end.next_visible()) &&
         is_among(lowercase(word.previous_word()), U"by early every in last late next on since this until");
}

bool year_follows(Cursor cursor) {
  cursor.take(',');
  return cursor.take(' ') && is_year(cursor.take_digits());
}

/// A day of the month that no more of a number follows; otherwise nothing.
std::string take_day(Cursor& cursor) {
  Cursor ahead = cursor;
  std::string day = ahead.take_digits();
  for (const auto* suffix : {U"st", U"nd", U"rd", U"th"}) ahead.take_word_in_any_case(suffix);
  const bool goes_on =
      is_letter(ahead.peek()) || ahead.peek() == '%' ||
      (is_any_of(ahead.peek(), U".:/") && is_digit(ahead.peek(1))) ||
      (ahead.peek() == ',' && is_digit(ahead.peek(1)) && !is_year(ahead.moved(1).take_digits()));
  if (!is_between(day, 1, 31) || goes_on) return {};
  cursor = ahead;
  return day;
}

/// "fifteenth", or "third to fifth".
Reading read_days(Cursor& cursor) {
  const std::string first = take_day(cursor);
  if (first.empty()) return std::nullopt;
  Cursor ahead = cursor;
  const std::string last = ahead.take('-') || ahead.take(U" to ") ? take_day(ahead) : "";
  if (last.empty() || std::stoi(last) <= std::stoi(first)) return ordinal_words(first);
  cursor = ahead;
  return ordinal_words(first) + " to " + ordinal_words(last);
}

std::u32string_view month_before(const Cursor& cursor) {
  if (cursor.peek(-1) != ' ') return {};
  const bool dotted = cursor.peek(-2) == '.';
  const std::size_t end = cursor.position - (dotted ? 2 : 1);
  std::size_t begin = end;
  while (is_letter(at(cursor.text, begin - 1))) --begin;
  const std::u32string_view word = cursor.text.substr(begin, end - begin);
  const char* month = month_named(word);
  // A dot after the whole name ends a sentence.
  return month == nullptr || (dotted && word.size() == std::string_view(month).size()) ? U"" : word;
}

std::string article_before(const Cursor& day) {
  return lowercase(day.previous_word()) == U"the" ? "" : "the ";
}
std::string short_year_words(const std::string& year) {
  return year.size() == 2 ? pair_words(year) : year_words(year);
}

/// The "-2020" of "15-Jan-2020", as ", twenty twenty"; otherwise nothing.
std::string take_joined_year(Cursor& cursor, char32_t separator) {
  Cursor ahead = cursor;
  const std::string year = separator != ' ' && ahead.take(separator) ? ahead.take_digits() : "";
  if (year.size() != 2 && !is_year(year)) return {};
  cursor = ahead;
  return ", " + short_year_words(year);
}

/// Where "3/4" is no fraction.
bool date_is_expected(const Cursor& cursor) {
  const std::u32string_view word = cursor.previous_word();
  return is_among(lowercase(word), U"dated due on since until") || expansion_of(word, kWeekdays) != nullptr ||
         (word.ends_with(U"day") && word.size() > 5 && is_upper(word[0]));
}

struct NumericDate {
  std::string day;
  std::string month;
  std::string year;
  bool day_is_first = false;
};

std::optional<NumericDate> take_numeric_date(Cursor& cursor) {
  Cursor ahead = cursor;
  std::array<std::string, 3> parts{ahead.take_digits()};
  const char32_t separator = ahead.peek();
  if (!is_any_of(separator, U"/-.") || (cursor.peek(-1) == separator && is_digit(cursor.peek(-2))))
    return std::nullopt;
  for (std::size_t i = 1; i < parts.size() && ahead.take(separator); ++i) parts[i] = ahead.take_digits();
  if (ahead.peek() == separator && is_digit(ahead.peek(1))) return std::nullopt;

  NumericDate date{parts[2], parts[1], parts[0]};
  if (!is_year(parts[0])) {
    date.day_is_first = is_between(parts[0], 13, 31) || (separator == '.' && is_between(parts[1], 1, 12));
    date = {parts[date.day_is_first ? 0 : 1], parts[date.day_is_first ? 1 : 0], parts[2], date.day_is_first};
    const bool has_no_year = separator == '/' && parts[2].empty() && date_is_expected(cursor);
    const bool has_short_year = separator == '/' && date.year.size() == 2;
    if (!is_year(date.year) && !has_short_year && !has_no_year) return std::nullopt;
  }
  if (!is_between(date.day, 1, 31) || !is_between(date.month, 1, 12)) return std::nullopt;
  if (date.year.empty() && (date.day + date.month == "119" || ahead.next_word() == U"of"))
    return std::nullopt;
  cursor = ahead;
  return date;
}

}  // namespace

Reading read_calendar_name(Cursor& cursor) {
  Cursor end = cursor;
  const std::u32string_view word = end.take_letters();
  if (Cursor day = end; is_upper(word[0]) && day.take('-') && month_named(word) != nullptr) {
    if (const std::string digits = take_day(day); !digits.empty()) {
      cursor = day;
      return std::string(month_named(word)) + ' ' + ordinal_words(digits) + take_joined_year(cursor, '-');
    }
  }
  if (word.size() < 3 || word.size() > 5) return std::nullopt;
  Cursor after = end;
  const bool dotted = after.take('.');
  if (const char* month = month_named(word);
      month != nullptr && word.size() < std::string_view(month).size()) {
    if (is_digit(after.next_visible()) && (dotted || !is_also_a_verb(word))) {
      cursor = after;
    } else if (is_introduced(cursor, end) && !is_among(word, U"Jan Jun Mar")) {  // Which are names too.
      take_inner_dot(cursor = end);
    } else {
      return std::nullopt;
    }
    return month;
  }
  const char* weekday = expansion_of(word, kWeekdays);
  if (weekday == nullptr) return std::nullopt;
  if (Cursor last = after; last.take('-')) {
    if (const char* other = expansion_of(last.take_letters(), kWeekdays)) {
      take_inner_dot(last);
      cursor = last;
      return std::string(weekday) + " to " + other;
    }
  }
  Cursor next = after;
  next.take(',');
  const bool before_date = is_digit(next.next_visible()) || month_named(next.next_word()) != nullptr;
  if (before_date && cursor.previous_word() != U"the") {
    cursor = after;
  } else if (is_introduced(cursor, end) && (dotted || word != U"Sun")) {
    take_inner_dot(cursor = end);
  } else {
    return std::nullopt;
  }
  return weekday;
}

Reading read_day(Cursor& cursor) {
  Cursor ahead = cursor;
  Reading days = read_days(ahead);
  if (!days) return std::nullopt;
  if (const std::u32string_view month = month_before(cursor); !month.empty()) {
    if (is_also_a_verb(month) && cursor.peek(-2) != '.' && !year_follows(ahead)) return std::nullopt;
    cursor = ahead;
    return days;
  }
  const char32_t separator = ahead.peek();
  if (separator != 0 && is_any_of(separator, U" -/")) ++ahead.position;
  const std::u32string_view word = ahead.take_letters();
  const char* month = month_named(word);
  if (month == nullptr) return std::nullopt;
  if (word.size() < std::string_view(month).size()) take_inner_dot(ahead);
  if (is_also_a_verb(word) && !year_follows(ahead)) return std::nullopt;
  const std::string article = article_before(std::exchange(cursor, ahead));
  return article + *days + " of " + month + take_joined_year(cursor, separator);
}

Reading read_quarter(Cursor& cursor) {
  Cursor ahead = cursor;
  const std::string quarter = ahead.take_digits();
  const std::string year = is_between(quarter, 1, 4) && ahead.take('Q') ? ahead.take_digits() : "";
  if ((year.size() != 2 && !is_year(year)) || is_letter(ahead.peek())) return std::nullopt;
  const std::string article = article_before(std::exchange(cursor, ahead));
  return article + ordinal_words(quarter) + " quarter of " + short_year_words(year);
}

Reading read_numeric_date(Cursor& cursor) {
  const Cursor start = cursor;
  const std::optional<NumericDate> date = take_numeric_date(cursor);
  if (!date) return std::nullopt;
  const std::string month = kMonths[std::stoi(date->month) - 1].spoken;
  const std::string day = ordinal_words(date->day);
  const std::string words =
      date->day_is_first ? article_before(start) + day + " of " + month : month + ' ' + day;
  return date->year.empty() ? words : words + ", " + short_year_words(date->year);
}

bool is_ambiguous_date(Cursor cursor) {
  if (is_year(Cursor(cursor).take_digits())) return false;
  const std::optional<NumericDate> date = take_numeric_date(cursor);
  return date && is_between(date->day, 1, 12) && std::stoi(date->day) != std::stoi(date->month);
}

}  // namespace tacodca::text::english
