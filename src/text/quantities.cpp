#include "text/quantities.h"

#include <algorithm>
#include <utility>

#include "text/number_words.h"

namespace tacodca::text {
namespace {

struct Currency {
  char32_t sign;
  const char* one;
  const char* many;
  const char* one_hundredth;  ///< Null where there is no such coin.
  const char* hundredths;
};

constexpr Currency kCurrencies[] = {{U'$', "dollar", "dollars", "cent", "cents"},
                                    {U'£', "pound", "pounds", "penny", "pence"},
                                    {U'€', "euro", "euros", "cent", "cents"},
                                    {U'₹', "rupee", "rupees", "paisa", "paise"},
                                    {U'¥', "yen", "yen", nullptr, nullptr}};

struct Unit {
  std::u32string_view written;
  const char* one;
  const char* many;
};

/// One that begins with another comes before it. Lone letters such as m, g and s are too ambiguous.
constexpr Unit kMeasures[] = {{U"%", "percent", "percent"},
                              {U"¢", "cent", "cents"},
                              {U"°C", "degree Celsius", "degrees Celsius"},
                              {U"°F", "degree Fahrenheit", "degrees Fahrenheit"},
                              {U"°", "degree", "degrees"},
                              {U"km/h", "kilometer per hour", "kilometers per hour"},
                              {U"mph", "mile per hour", "miles per hour"},
                              {U"km", "kilometer", "kilometers"},
                              {U"µm", "micrometer", "micrometers"},
                              {U"m²", "square meter", "square meters"},
                              {U"㎡", "square meter", "square meters"},
                              {U"cm", "centimeter", "centimeters"},
                              {U"mm", "millimeter", "millimeters"},
                              {U"kg", "kilogram", "kilograms"},
                              {U"mg", "milligram", "milligrams"},
                              {U"ml", "milliliter", "milliliters"},
                              {U"lbs", "pound", "pounds"},
                              {U"lb", "pound", "pounds"},
                              {U"oz", "ounce", "ounces"},
                              {U"ft", "foot", "feet"},
                              {U"ms", "millisecond", "milliseconds"},
                              {U"min", "minute", "minutes"},
                              {U"hrs", "hour", "hours"},
                              {U"hr", "hour", "hours"},
                              {U"Hz", "hertz", "hertz"},
                              {U"kHz", "kilohertz", "kilohertz"},
                              {U"MHz", "megahertz", "megahertz"},
                              {U"GHz", "gigahertz", "gigahertz"},
                              {U"dB", "decibel", "decibels"},
                              {U"kW", "kilowatt", "kilowatts"},
                              {U"kB", "kilobyte", "kilobytes"},
                              {U"KB", "kilobyte", "kilobytes"},
                              {U"MB", "megabyte", "megabytes"},
                              {U"GB", "gigabyte", "gigabytes"},
                              {U"TB", "terabyte", "terabytes"}};

struct Number {
  std::string whole;  ///< Empty in ".5".
  std::string decimals;
  bool grouped = false;  ///< Written with commas, so surely an amount.

  bool is_one() const { return whole == "1" && decimals.empty(); }
};

bool at_number(const Cursor& cursor) {
  const char32_t before = cursor.peek(-1);
  return is_digit(cursor.peek()) || (cursor.peek() == '.' && is_digit(cursor.peek(1)) &&
                                     !is_word_character(before) && !is_any_of(before, U".)\"'"));
}

Number take_number(Cursor& cursor) {
  Number number{cursor.take_digits()};
  const bool may_group = !number.whole.empty() && number.whole.size() <= 3 && number.whole[0] != '0';
  for (Cursor ahead = cursor; may_group && ahead.take(',');) {
    const std::string group = ahead.take_digits();
    if (group.size() != 3) break;
    number.whole += group;
    number.grouped = true;
    cursor = ahead;
  }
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

/// A number that nothing marks as an amount: it may be a year or a code.
std::string bare_words(const Number& number) {
  constexpr std::size_t kLongestUngroupedAmount = 12;
  const std::string& digits = number.whole;
  if (number.grouped || !number.decimals.empty()) return amount_words(number);
  if (digits.size() == 4 && digits >= "1010" && digits <= "2099") return year_words(digits);
  if (digits[0] == '0' || digits.size() > kLongestUngroupedAmount) return digit_words(digits);
  return cardinal_words(digits);
}

/// The " million" of "$3 million" or "$3m".
const char* take_scale(Cursor& cursor) {
  constexpr std::pair<std::u32string_view, const char*> kScales[] = {
      {U" thousand", "thousand"}, {U" million", "million"}, {U" billion", "billion"},
      {U" trillion", "trillion"}, {U"k", "thousand"},       {U"m", "million"},
      {U"bn", "billion"},         {U"b", "billion"}};
  for (const auto& [written, spoken] : kScales) {
    if (cursor.take_word_in_any_case(written)) return spoken;
  }
  return nullptr;
}

std::string money_words(Number number, const Currency& currency) {
  const auto is_zero = [](const std::string& digits) {
    return digits.find_first_not_of('0') == std::string::npos;
  };
  std::string coins;
  if (currency.hundredths != nullptr && !number.decimals.empty() && number.decimals.size() <= 2) {
    const std::string count = (std::exchange(number.decimals, "") + '0').substr(0, 2);
    if (!is_zero(count)) {
      coins = cardinal_words(count) + ' ' + (count == "01" ? currency.one_hundredth : currency.hundredths);
    }
    if (is_zero(number.whole) && !coins.empty()) return coins;
    if (number.whole.empty()) number.whole = "0";
  }
  const std::string notes = amount_words(number) + ' ' + (number.is_one() ? currency.one : currency.many);
  return coins.empty() ? notes : notes + ", " + coins;
}

const Currency* take_currency(Cursor& cursor) {
  for (const Currency& currency : kCurrencies) {
    if (cursor.take(currency.sign)) return &currency;
  }
  return nullptr;
}

std::optional<std::string> read_money(Cursor& cursor) {
  Cursor ahead = cursor;
  const Currency* currency = take_currency(ahead);
  if (currency == nullptr) return std::nullopt;
  ahead.take(' ');
  if (!at_number(ahead)) return std::nullopt;
  cursor = ahead;
  const Number number = take_number(cursor);
  if (const char* scale = take_scale(cursor))
    return amount_words(number) + ' ' + scale + ' ' + currency->many;
  return money_words(number, *currency);
}

std::string fraction_words(const std::string& top, const std::string& bottom, bool after_whole) {
  const bool one = top == "1";
  const std::string part = bottom == "2" ? "half" : bottom == "4" ? "quarter" : ordinal_words(bottom);
  const char* article = part.starts_with('e') ? "an" : "a";
  return (one && after_whole ? article : cardinal_words(top)) + ' ' + part + (one ? "" : "s");
}

/// "3/4" or "¾", but not "24/7", "9/11" or part of a date.
std::optional<std::string> read_fraction(Cursor& cursor, bool after_whole) {
  constexpr std::u32string_view kSigns = U"½⅓⅔¼¾⅕⅛⅜⅝⅞";
  constexpr std::string_view kTops = "1121311357";
  constexpr std::string_view kBottoms = "2334458888";
  if (const std::size_t sign = kSigns.find(cursor.peek()); sign != std::u32string_view::npos) {
    ++cursor.position;
    return fraction_words({kTops[sign]}, {kBottoms[sign]}, after_whole);
  }
  Cursor ahead = cursor;
  const std::string top = ahead.take_digits();
  if (top.empty() || top.size() > 2 || top[0] == '0' || cursor.peek(-1) == '/' || !ahead.take('/'))
    return std::nullopt;
  const std::string bottom = ahead.take_digits();
  const bool is_usual = bottom.size() == 1 || bottom == "10" || bottom == "16" || bottom == "32";
  if (!is_usual || std::stoi(top) >= std::stoi(bottom) || ahead.peek() == '/' || is_letter(ahead.peek())) {
    return std::nullopt;
  }
  cursor = ahead;
  return fraction_words(top, bottom, after_whole);
}

const Unit* take_measure(Cursor& cursor) {
  for (const Unit& unit : kMeasures) {
    Cursor ahead = cursor;
    ahead.take(' ');
    if (ahead.take_word(unit.written) || (unit.written == U"%" && ahead.take('%'))) {
      cursor = ahead;
      return &unit;
    }
  }
  return nullptr;
}

std::string read_number(Cursor& cursor) {
  const Number number = take_number(cursor);
  if (number.decimals.empty()) {
    for (const auto* suffix : {U"st", U"nd", U"rd", U"th"}) {
      if (cursor.take_word_in_any_case(suffix)) return ordinal_words(number.whole);
    }
    if (number.whole.ends_with('0') && (cursor.take_word(U"s") || cursor.take_word(U"'s"))) {
      return plural_words(bare_words(number));
    }
    Cursor ahead = cursor;
    ahead.take(' ');
    if (const auto fraction = number.whole.size() <= 3 ? read_fraction(ahead, true) : std::nullopt) {
      cursor = ahead;
      const Unit* unit = take_measure(cursor);
      return amount_words(number) + " and " + *fraction +
             (unit != nullptr ? std::string(" ") + unit->many : "");
    }
  }
  if (const Unit* unit = take_measure(cursor)) {
    return amount_words(number) + ' ' + (number.is_one() ? unit->one : unit->many);
  }
  Cursor ahead = cursor;
  ahead.take(' ');
  if (const Currency* currency = take_currency(ahead);
      currency != nullptr && !is_digit(ahead.next_visible())) {
    cursor = ahead;
    return money_words(number, *currency);
  }
  std::string words = bare_words(number);
  while (cursor.peek() == '.' && is_digit(cursor.peek(1))) {  // A version: 1.2.3
    cursor.take('.');
    words += " point " + bare_words({cursor.take_digits()});
  }
  return words;
}

}  // namespace

std::optional<std::string> read_quantity(Cursor& cursor) {
  if (auto money = read_money(cursor)) return money;
  if (auto fraction = read_fraction(cursor, false)) return fraction;
  if (at_number(cursor)) return read_number(cursor);
  return std::nullopt;
}

}  // namespace tacodca::text
