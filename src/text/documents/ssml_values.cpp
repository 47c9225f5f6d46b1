#include "text/documents/ssml_values.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <initializer_list>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

#include "text/unicode.h"

namespace tacodca::text::ssml {
namespace {

/// "-2.5 dB" has a sign, the number -2.5 and the unit "db". Without a number it is all unit, as "slow" is.
struct Quantity {
  bool has_sign = false;
  std::optional<double> number;
  std::string unit;

  explicit Quantity(std::string_view value) {
    value = trim(value);
    const bool is_negative = value.starts_with('-');
    has_sign = is_negative || value.starts_with('+');
    const std::string_view digits = value.substr(has_sign ? 1 : 0);
    double size = 0;
    const auto [end, error] =
        std::from_chars(digits.data(), digits.data() + digits.size(), size, std::chars_format::fixed);
    if (error == std::errc() && std::isfinite(size) && !digits.starts_with('-')) {
      number = is_negative ? -size : size;
      value = trim({end, digits.data() + digits.size()});
    }
    unit = lowercase(value);
  }

  bool is_in(std::string_view wanted) const { return number && unit == wanted; }

  std::optional<double> keyword(std::initializer_list<std::pair<std::string_view, double>> table) const {
    const auto* row = std::ranges::find(table, unit, &std::pair<std::string_view, double>::first);
    return number || row == table.end() ? std::nullopt : std::optional(row->second);
  }
};

double within(std::optional<double> value, double least, double most, const char* remedy) {
  if (value && *value >= least && *value <= most) return *value;
  throw std::invalid_argument(remedy);
}

double of_decibels(double decibels) { return std::pow(10, decibels / 20); }

}  // namespace

double seconds_of_time(std::string_view value) {
  const Quantity time(value);
  std::optional<double> seconds;
  if (time.is_in("s")) seconds = time.number;
  if (time.is_in("ms")) seconds = *time.number / 1000;
  return within(seconds, 0, INFINITY, "give a time such as 1.5s or 250ms");
}

double seconds_of_strength(std::string_view value) {
  return within(
      Quantity(value).keyword(
          {{"none", 0}, {"x-weak", 0.1}, {"weak", 0.2}, {"medium", 0.4}, {"strong", 0.7}, {"x-strong", 1.2}}),
      0, INFINITY, "give none, x-weak, weak, medium, strong or x-strong");
}

double rate_of(std::string_view value, double around) {
  const Quantity given(value);
  std::optional<double> rate = given.keyword(
      {{"x-slow", 0.6}, {"slow", 0.8}, {"medium", 1}, {"default", 1}, {"fast", 1.25}, {"x-fast", 1.6}});
  if (given.is_in("%")) rate = given.has_sign ? around * (1 + *given.number / 100) : *given.number / 100;
  if (given.is_in("") && !given.has_sign) rate = given.number;
  return within(rate, 0.25, 4,
                "give x-slow, slow, medium, fast, x-fast, or a rate that comes to 25% to 400%");
}

double semitones_of(std::string_view value, double around) {
  const Quantity given(value);
  std::optional<double> semitones =
      given.keyword({{"x-low", -4}, {"low", -2}, {"medium", 0}, {"default", 0}, {"high", 2}, {"x-high", 4}});
  if (given.is_in("st")) semitones = around + *given.number;
  if (given.is_in("%")) semitones = around + 12 * std::log2(1 + *given.number / 100);
  if (given.is_in("hz") && given.has_sign && *given.number == 0) semitones = around;
  return within(semitones, -12, 12,
                "give x-low, low, medium, high, x-high, or a change such as +2st or -10% within an octave");
}

double gain_of(std::string_view value, double around) {
  const Quantity given(value);
  std::optional<double> gain = given.keyword({{"silent", 0},
                                              {"x-soft", of_decibels(-12)},
                                              {"soft", of_decibels(-6)},
                                              {"medium", 1},
                                              {"default", 1},
                                              {"loud", of_decibels(3)},
                                              {"x-loud", of_decibels(6)}});
  if (given.is_in("db")) gain = around * of_decibels(*given.number);
  if (given.is_in("%")) gain = given.has_sign ? around * (1 + *given.number / 100) : *given.number / 100;
  if (given.is_in("")) gain = (given.has_sign ? around : 0) + *given.number / 100;  // SSML 1.0's scale.
  return within(gain, 0, of_decibels(20),
                "give silent, x-soft, soft, medium, loud, x-loud, or a change such as -6dB, up to +20dB");
}

}  // namespace tacodca::text::ssml
