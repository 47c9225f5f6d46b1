#include <algorithm>

#include "text/english/amounts.h"
#include "text/english/vocabulary.h"

namespace tacodca::text::english {
namespace {

struct Unit {
  std::u32string_view written;
  const char* one;
  const char* many = nullptr;  ///< Where that is not `one` with an s.
};

// clang-format off
constexpr Unit kLengths[] = {
    {U"km", "kilometer"}, {U"m", "meter"}, {U"cm", "centimeter"}, {U"mm", "millimeter"}, {U"µm μm", "micrometer"},
    {U"nm", "nanometer"}, {U"mi", "mile"}, {U"yd yds", "yard"},   {U"ft", "foot", "feet"}, {U"in", "inch", "inches"}};

constexpr Unit kUnits[] = {
    {U"%", "percent", "percent"}, {U"‰", "per mille", "per mille"}, {U"¢", "cent"}, {U"° º", "degree"},
    {U"°C ºC", "degree Celsius", "degrees Celsius"}, {U"°F ºF", "degree Fahrenheit", "degrees Fahrenheit"},
    {U"㎡", "square meter"}, {U"ha", "hectare"}, {U"sqft", "square foot", "square feet"},
    {U"kg kgs Kg KG", "kilogram"}, {U"g", "gram"}, {U"mg", "milligram"}, {U"µg μg mcg", "microgram"},
    {U"lb lbs", "pound"}, {U"oz", "ounce"},
    {U"l L", "liter"}, {U"ml mL", "milliliter"}, {U"dl dL", "deciliter"}, {U"gal", "gallon"}, {U"qt", "quart"},
    {U"tsp", "teaspoon"}, {U"tbsp Tbsp", "tablespoon"}, {U"cc", "C C", "C C"},
    {U"ns", "nanosecond"}, {U"µs μs", "microsecond"}, {U"ms", "millisecond"}, {U"s sec secs", "second"},
    {U"min mins", "minute"}, {U"h hr hrs", "hour"}, {U"wk wks", "week"}, {U"mo mos", "month"}, {U"yr yrs", "year"},
    {U"mph MPH", "mile per hour", "miles per hour"}, {U"kph kmh", "kilometer per hour", "kilometers per hour"},
    {U"mpg", "mile per gallon", "miles per gallon"}, {U"rpm", "R P M", "R P M"}, {U"psi", "P S I", "P S I"},
    {U"fps", "frame per second", "frames per second"}, {U"bpm", "beat per minute", "beats per minute"},
    {U"ppm", "part per million", "parts per million"},
    {U"Hz hz", "hertz", "hertz"}, {U"kHz khz KHz", "kilohertz", "kilohertz"},
    {U"MHz mhz", "megahertz", "megahertz"}, {U"GHz ghz", "gigahertz", "gigahertz"}, {U"dB", "decibel"},
    {U"W", "watt"}, {U"kW kw", "kilowatt"}, {U"MW", "megawatt"}, {U"GW", "gigawatt"}, {U"kWh kwh", "kilowatt hour"},
    {U"V", "volt"}, {U"kV", "kilovolt"}, {U"mV", "millivolt"}, {U"mA", "milliamp"}, {U"mAh", "milliamp hour"},
    {U"Ω", "ohm"}, {U"hp", "horsepower", "horsepower"}, {U"kJ", "kilojoule"}, {U"cal", "calorie"},
    {U"kcal", "kilocalorie"}, {U"Pa", "pascal"}, {U"kPa", "kilopascal"}, {U"hPa", "hectopascal"},
    {U"kB KB kb", "kilobyte"}, {U"MB mb", "megabyte"}, {U"GB gb", "gigabyte"}, {U"TB tb", "terabyte"},
    {U"PB", "petabyte"}, {U"MiB", "mebibyte"}, {U"GiB", "gibibyte"}, {U"px", "pixel"}, {U"pts", "point"},
    {U"kbps Kbps", "kilobit per second", "kilobits per second"},
    {U"Mbps mbps", "megabit per second", "megabits per second"},
    {U"Gbps gbps", "gigabit per second", "gigabits per second"}};
// clang-format on

const Unit* unit_named(std::u32string_view name, std::span<const Unit> table) {
  const auto found =
      std::ranges::find_if(table, [&](const Unit& unit) { return is_among(name, unit.written); });
  return found == table.end() ? nullptr : &*found;
}

std::u32string_view take_unit_name(Cursor& cursor) {
  const std::size_t begin = cursor.position;
  if (is_any_of(cursor.peek(), U"%‰¢㎡")) {
    ++cursor.position;
  } else if (cursor.take(U'°')) {
    cursor.take_word(U"C") || cursor.take_word(U"F");
  } else {
    cursor.take_letters();
  }
  return cursor.text.substr(begin, cursor.position - begin);
}

/// The "sq" of "sq ft", or the 2 of "m2".
std::string take_power(Cursor& cursor, std::initializer_list<std::u32string_view> square,
                       std::initializer_list<std::u32string_view> cubic) {
  const auto takes = [&](std::u32string_view written) { return cursor.take(written); };
  return std::ranges::any_of(square, takes) ? "square " : std::ranges::any_of(cubic, takes) ? "cubic " : "";
}

/// After the 10 of "2h 10m".
bool follows_hours(Cursor cursor) {
  while (is_digit(cursor.peek(-1))) --cursor.position;
  const std::u32string_view word = cursor.previous_word();
  return is_digit(at(word, 0)) && (word.ends_with('h') || word.ends_with(U"hr")) && !word.ends_with(U"th");
}

/// One unit with its power, in words; otherwise nothing.
std::string take_simple_unit(Cursor& cursor, bool is_one) {
  Cursor ahead = cursor;
  std::string power = take_power(ahead, {U"sq. ", U"sq "}, {U"cu. ", U"cu "});
  const bool is_fluid = ahead.take(U"fl ") || ahead.take(U"fl. ") || ahead.take(U"fl.") || ahead.take(U"FL ");
  const std::u32string_view name = take_unit_name(ahead);
  if (is_fluid && lowercase(name) != U"oz") return {};
  const Unit* unit = unit_named(name, kLengths);
  if (unit != nullptr && power.empty() && !is_digit(ahead.peek(1)))
    power = take_power(ahead, {U"2", U"²"}, {U"3", U"³"});
  if (unit == nullptr && power.empty()) unit = unit_named(is_fluid ? U"oz" : name, kUnits);
  if (unit == nullptr) return {};
  const bool is_name = is_letter(name[0]);
  const bool goes_on = is_digit(ahead.peek()) ||
                       (is_any_of(ahead.peek(), U"'.") && is_letter(ahead.peek(1))) ||
                       (name.size() == 1 && ahead.peek() == '-' && is_letter(ahead.peek(1)));
  const bool is_preposition = name == U"in" && power.empty() && cursor.peek(-1) == ' ' &&
                              (ahead.peek() != '.' || !is_lower(ahead.peek(2)));
  const bool is_initial = name.size() == 1 && is_upper(name[0]) && cursor.peek(-1) == ' ' &&
                          is_upper(ahead.moved(ahead.peek() == '.' ? 1 : 0).next_visible());
  const bool is_plural = name == U"s" && is_digit(cursor.peek(-1)) && cursor.peek(-2) != '.';  // "two 747s"
  if (is_name && (goes_on || is_preposition || is_initial || is_plural)) return {};
  cursor = ahead;
  if (is_name && (is_lower(cursor.moved(1).next_visible()) || is_any_of(cursor.peek(1), U",;") ||
                  (name == U"ft" && is_digit(cursor.peek(2))))) {
    cursor.take('.');
  }
  if (is_fluid) power = "fluid ";
  return power + (is_one ? unit->one : unit->many != nullptr ? unit->many : std::string(unit->one) + 's');
}

}  // namespace

std::string take_rate(Cursor& cursor) {
  constexpr Expansion kOnlyInRates[] = {{U"d", "day"}, {U"y", "year"}, {U"mth", "month"}, {U"ea", "item"}};
  Cursor ahead = cursor;
  if (!ahead.take('/') && !ahead.take(U" / ")) return {};
  if (ahead.take_word(U"s2") || ahead.take_word(U"s²")) {
    cursor = ahead;
    return " per second squared";
  }
  std::string unit = take_simple_unit(ahead, true);
  if (unit.empty()) {
    const std::u32string_view word = ahead.take_letters();
    const char* known = expansion_of(word, kOnlyInRates);
    if (known == nullptr && (word.size() < 3 || !is_lower(word[0]))) return {};
    unit = known != nullptr ? known : to_utf8(word);
  }
  cursor = ahead;
  return " per " + unit;
}

std::string take_unit(Cursor& cursor, bool is_one) {
  if (follows_hours(cursor) && cursor.take_word(U"m")) return is_one ? " minute" : " minutes";
  Cursor ahead = cursor;
  const bool is_adjective =
      ahead.peek() == '-' && is_letter(ahead.peek(2)) && ahead.take('-');  // "a 5-km race"
  if (!is_adjective) ahead.take(' ');
  if (is_adjective && ahead.next_word() == U"in") return {};
  const std::string unit = take_simple_unit(ahead, is_one || is_adjective);
  if (unit.empty()) return {};
  cursor = ahead;
  return (is_adjective ? '-' : ' ') + unit + take_rate(cursor);
}

}  // namespace tacodca::text::english
