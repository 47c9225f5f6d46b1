#include "text/english/readers.h"
#include "text/english/vocabulary.h"
#include "text/number_words.h"

namespace tacodca::text::english {
namespace {

constexpr std::u32string_view kTimeZones = U"bst cdt cest cet cst edt est gmt ist jst mdt mst pdt pst pt utc";
/// The dot of "5 a.m. Tuesday" ends no sentence.
constexpr std::u32string_view kAfterTimes =
    U"Monday Tuesday Wednesday Thursday Friday Saturday Sunday Central Eastern Pacific";
constexpr std::u32string_view kBeforeDurations = U"for in lasted lasts of takes took";

/// The "05" of ":05", or nothing.
std::string take_sixtieths(Cursor& cursor, char32_t separator) {
  Cursor ahead = cursor;
  if (!ahead.take(separator)) return {};
  std::string digits = ahead.take_digits();
  if (digits.size() != 2 || !is_between(digits, 0, 59)) return {};
  cursor = ahead;
  return digits;
}

bool zone_follows(const Cursor& cursor) { return is_among(lowercase(cursor.next_word()), kTimeZones); }

std::string take_half_of_day(Cursor& cursor) {
  Cursor ahead = cursor;
  ahead.take(' ');
  const bool is_morning = lowercase(ahead.peek()) == 'a';
  if (ahead.take_word_in_any_case(is_morning ? U"a.m" : U"p.m")) {
    const Cursor next = ahead.moved(1);
    if (zone_follows(next) || is_among(next.next_word(), kAfterTimes)) ahead.take('.');
    take_inner_dot(ahead);
  } else if (!ahead.take_word_in_any_case(is_morning ? U"am" : U"pm")) {
    return {};
  }
  cursor = ahead;
  return ' ' + letter_names(is_morning ? U"AM" : U"PM");
}

std::string take_time_zone(Cursor& cursor) {
  if (!zone_follows(cursor)) return {};
  cursor.take(' ');
  return ' ' + letter_names(cursor.take_letters());
}

std::string counted(const std::string& digits, const std::string& unit) {
  return cardinal_words(digits) + ' ' + unit + (std::stoi(digits) == 1 ? "" : "s");
}

std::string duration_words(const std::string& hours, const std::string& minutes, const std::string& seconds) {
  std::string words = std::stoi(hours) == 0 ? "" : counted(hours, "hour");
  if (minutes != "00") words += (words.empty() ? "" : " ") + counted(minutes, "minute");
  if (seconds != "00" || words.empty()) words += (words.empty() ? "" : " and ") + counted(seconds, "second");
  return words;
}

}  // namespace

Reading read_time(Cursor& cursor) {
  Cursor ahead = cursor;
  const std::string hour = ahead.take_digits();
  if (!is_between(hour, 0, 24)) return std::nullopt;
  const bool has_colon = ahead.peek() == ':';
  const std::string minutes = take_sixtieths(ahead, has_colon ? ':' : '.');
  const std::string seconds = minutes.empty() ? "" : take_sixtieths(ahead, ':');
  const std::string half = is_between(hour, 1, 12) || !minutes.empty() ? take_half_of_day(ahead) : "";
  if (half.empty() && (!has_colon || minutes.empty())) return std::nullopt;

  const std::u32string before = lowercase(cursor.previous_word());
  const bool is_elapsed = std::stoi(hour) == 0 || (std::stoi(hour) < 5 && before != U"at");
  const bool is_duration = !seconds.empty() && half.empty() &&
                           (is_among(before, kBeforeDurations) || (is_elapsed && !zone_follows(ahead)));
  cursor = ahead;
  if (is_duration) return duration_words(hour, minutes, seconds);
  std::string words = cardinal_words(hour);
  if (!minutes.empty() && minutes != "00") {
    words += ' ' + pair_words(minutes);
  } else if (half.empty()) {
    cursor.take_word_in_any_case(U" o'clock");
    words += is_between(hour, 1, 12) ? " o'clock" : " hundred";
  }
  if (!seconds.empty() && seconds != "00") words += " and " + counted(seconds, "second");
  return words + half + take_time_zone(cursor);
}

}  // namespace tacodca::text::english
