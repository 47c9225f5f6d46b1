#include "text/documents/say_as.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unicode/calendar.h>
#include <unicode/datefmt.h>

#include <algorithm>
#include <chrono>
#include <map>
#include <memory>

#include "text/documents/pronunciation.h"
#include "text/icu.h"
#include "text/language.h"
#include "text/number_words.h"
#include "text/spellout.h"
#include "text/unicode.h"

namespace tacodca::text {
namespace {

using Saying = std::optional<std::string>;

bool speaks_english(const Frontend& frontend) {
  return frontend.settings().uses_dictionary() || is_english(frontend.settings().language);
}

bool is_all_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

std::vector<std::string> digit_groups(std::string_view text) {
  std::vector<std::string> groups;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (!is_digit(text[i])) continue;
    if (i == 0 || !is_digit(text[i - 1])) groups.emplace_back();
    groups.back() += text[i];
  }
  return groups;
}

std::string digit_by_digit(const Frontend& frontend, std::string_view digits) {
  return speaks_english(frontend) ? digit_words(digits) : fmt::format("{}", fmt::join(digits, " "));
}

std::string name_of_character(const Frontend& frontend, char32_t c) {
  static const std::map<char32_t, std::string> kSigns{{'.', "dot"},   {'-', "dash"}, {'_', "underscore"},
                                                      {'/', "slash"}, {'@', "at"},   {'#', "hash"},
                                                      {'*', "star"}};
  if (is_digit(c)) return digit_by_digit(frontend, to_utf8(c));
  if (!speaks_english(frontend)) return to_utf8(uppercase(c));
  if (kSigns.contains(c)) return kSigns.at(c);
  // Written alone it would be taken for the article.
  if (uppercase(c) == 'A') return inline_phones(frontend, "EY1", Alphabet::kArpabet).value_or("A");
  return to_utf8(uppercase(c));
}

Saying say_characters(const Frontend& frontend, std::string_view text) {
  std::string names;
  for (const char32_t c : compose(to_utf32(text))) {
    if (is_space(c) || is_any_of(c, U",{}")) {
      if (!names.empty() && !names.ends_with(',')) names += ',';
    } else {
      names += is_mark(c) ? to_utf8(c) : ' ' + name_of_character(frontend, c);
    }
  }
  return names;
}

/// Each group of digits, and a breath between two.
Saying say_digits(const Frontend& frontend, std::string_view text) {
  if (text.find_first_not_of("0123456789+-.,()/ \n") != std::string_view::npos) return std::nullopt;
  std::vector<std::string> groups = digit_groups(text);
  if (groups.empty()) return std::nullopt;
  for (std::string& group : groups) group = digit_by_digit(frontend, group);
  const char* sign = !text.starts_with('+') ? "" : speaks_english(frontend) ? "plus " : "+ ";
  return fmt::format("{}{}", sign, fmt::join(groups, ", "));
}

std::string without_group_signs(std::string_view text) {
  std::string digits(text);
  std::erase_if(digits, [](char c) { return c == ',' || c == ' '; });
  return digits;
}

/// The normaliser would take some numbers for years or codes.
Saying say_cardinal(const Frontend& frontend, std::string_view text) {
  if (!speaks_english(frontend)) return std::string(text);
  const bool is_negative = text.starts_with('-');
  const std::string number = without_group_signs(text.substr(is_negative ? 1 : 0));
  const std::vector<std::string_view> parts = split(number, '.');
  if (parts.size() > 2 || !std::ranges::all_of(parts, is_all_digits)) return std::nullopt;
  return (is_negative ? "minus " : "") + cardinal_words(parts[0]) +
         (parts.size() > 1 ? " point " + digit_words(parts[1]) : "");
}

Saying say_ordinal(const Frontend& frontend, std::string_view text) {
  const std::vector<std::string> groups = digit_groups(without_group_signs(text));
  if (groups.size() != 1 || !is_digit(text[0])) return std::nullopt;
  if (speaks_english(frontend)) return ordinal_words(groups[0]);
  const Spellout* spellout = Spellout::of(frontend.settings().language);
  if (spellout == nullptr || groups[0].size() > kMaxSpelledDigits) return std::nullopt;
  for (const char* form : {"ordinal", "ordinal-masculine"}) {
    if (spellout->has(form)) return to_utf8(spellout->spell(groups[0], form));
  }
  return std::nullopt;
}

/// With the month's name, in the order of the language. `skeleton` is ICU's choice of the fields.
std::string date_in_full(const std::string& language, const std::string& skeleton,
                         std::chrono::year_month_day date) {
  UErrorCode status = U_ZERO_ERROR;
  const std::unique_ptr<icu::DateFormat> format(icu::DateFormat::createInstanceForSkeleton(
      icu::UnicodeString::fromUTF8(skeleton), icu::Locale(language.c_str()), status));
  check_icu(status);
  const std::unique_ptr<icu::Calendar> calendar(format->getCalendar()->clone());
  calendar->clear();
  calendar->set(int{date.year()}, static_cast<int>(unsigned{date.month()}) - 1,
                static_cast<int>(unsigned{date.day()}));
  icu::UnicodeString written;
  icu::FieldPosition no_field;
  std::string utf8;
  return format->format(*calendar, written, no_field).toUTF8String(utf8);
}

/// `format` orders the fields, as "dmy" or "dd/mm/yyyy" does.
Saying say_date(const Frontend& frontend, std::string_view text, std::string_view format) {
  std::string order;
  for (const char field : lowercase(format)) {
    if (is_any_of(field, U"dmy") && order.find(field) == std::string::npos) order += field;
  }
  if (order.empty() || std::ranges::any_of(to_utf32(text), is_letter)) return std::string(text);
  const std::vector<std::string> groups = digit_groups(text);
  if (groups.size() != order.size()) return std::nullopt;
  std::map<char, std::string> fields{{'d', "1"}, {'m', "1"}};
  for (std::size_t i = 0; i < order.size(); ++i) {
    if (groups[i].size() > (order[i] == 'y' ? 4 : 2)) return std::nullopt;
    fields[order[i]] = groups[i];
  }
  const bool is_in_english = speaks_english(frontend);
  const std::string year = fields['y'];
  const bool has_full_year = year.size() == 4 && year[0] != '0';
  constexpr int kLeapYear = 2000;
  const auto date = std::chrono::year(has_full_year ? std::stoi(year) : kLeapYear) / std::stoi(fields['m']) /
                    std::stoi(fields['d']);
  if (!date.ok()) return std::nullopt;
  if (order == "d") return say_ordinal(frontend, fields['d']);
  if (order == "y") return is_in_english && has_full_year ? year_words(year) : year;
  const std::string& language = frontend.settings().language;
  if (order.find('m') == std::string::npos || (!is_in_english && language == "und")) return std::nullopt;

  const std::string skeleton =
      std::string(has_full_year ? "yMMMM" : "MMMM") + (order.find('d') == std::string::npos ? "" : "d");
  std::string written =
      date_in_full(is_in_english && !is_english(language) ? "en" : language, skeleton, date);
  if (has_full_year || year.empty()) return written;
  return written + ", " + (is_in_english && year.size() == 2 ? pair_words(year) : year);
}

}  // namespace

Saying say_as(const Frontend& frontend, std::string_view text, std::string_view kind,
              std::string_view format) {
  const auto is = [name = to_utf32(kind)](std::u32string_view names) { return is_among(name, names); };
  if (frontend.settings().input == "phones") return std::nullopt;
  if (is(U"characters letters spell-out verbatim")) return say_characters(frontend, text);
  if (is(U"digits number_digit telephone")) return say_digits(frontend, text);
  if (is(U"ordinal") || (is(U"number") && format == "ordinal")) return say_ordinal(frontend, text);
  if (is(U"cardinal number")) return say_cardinal(frontend, text);
  if (is(U"date")) return say_date(frontend, text, format);
  if (is(U"address currency fraction time unit")) return std::string(text);
  return std::nullopt;
}

}  // namespace tacodca::text
