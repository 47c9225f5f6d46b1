#include "text/number_words.h"

#include <algorithm>
#include <array>

#include "text/spellout.h"
#include "text/unicode.h"

namespace tacodca::text {
namespace {

constexpr std::array kDigitNames{"zero", "one", "two",   "three", "four",
                                 "five", "six", "seven", "eight", "nine"};
/// Where ICU's names end.
constexpr std::array kLargeScales{"quintillion", "sextillion", "septillion",
                                  "octillion",   "nonillion",  "decillion"};

void append_word(std::string& words, std::string_view word) {
  if (!words.empty() && !word.empty()) words += ' ';
  words += word;
}

std::string_view without_leading_zeros(std::string_view digits) {
  return digits.substr(std::min(digits.find_first_not_of('0'), digits.size()));
}

}  // namespace

std::string cardinal_words(std::string_view digits) {
  digits = without_leading_zeros(digits);
  if (digits.size() <= kMaxSpelledDigits) return to_utf8(Spellout::of("en")->spell(digits, "cardinal"));
  const std::size_t scale = (digits.size() - kMaxSpelledDigits - 1) / 3;
  if (scale >= kLargeScales.size()) return digit_words(digits);
  const std::size_t length = (digits.size() - 1) % 3 + 1;
  const std::string_view rest = without_leading_zeros(digits.substr(length));
  return cardinal_words(digits.substr(0, length)) + ' ' + kLargeScales[scale] +
         (rest.empty() ? "" : ' ' + cardinal_words(rest));
}

std::string ordinal_words(std::string_view digits) {
  digits = without_leading_zeros(digits);
  if (digits.size() <= kMaxSpelledDigits) return to_utf8(Spellout::of("en")->spell(digits, "ordinal"));
  return digit_words(digits.substr(0, digits.size() - 1)) + ' ' +
         ordinal_words(digits.substr(digits.size() - 1));
}

std::string year_words(std::string_view digits) {
  if (digits.substr(1, 2) == "00") return cardinal_words(digits);
  const std::string_view rest = digits.substr(2);
  return cardinal_words(digits.substr(0, 2)) + ' ' + (rest == "00" ? "hundred" : pair_words(rest));
}

std::string pair_words(std::string_view digits) {
  return (digits[0] == '0' ? "oh " : "") + cardinal_words(digits);
}

std::string digit_words(std::string_view digits) {
  std::string words;
  for (const char digit : digits) append_word(words, kDigitNames[digit - '0']);
  return words;
}

std::string plural_words(std::string words) {
  if (words.ends_with('y')) return words.replace(words.size() - 1, 1, "ies");
  return words + (words.ends_with('x') ? "es" : "s");
}

}  // namespace tacodca::text
