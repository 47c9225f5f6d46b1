#include "text/number_words.h"

#include <algorithm>
#include <array>
#include <utility>

namespace tacodca::text {
namespace {

constexpr std::array kUnits{"zero",     "one",     "two",     "three",     "four",     "five",    "six",
                            "seven",    "eight",   "nine",    "ten",       "eleven",   "twelve",  "thirteen",
                            "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"};
constexpr std::array kTens{"",      "",      "twenty",  "thirty", "forty",
                           "fifty", "sixty", "seventy", "eighty", "ninety"};
constexpr std::array kScales{"",           "thousand",    "million",     "billion",
                             "trillion",   "quadrillion", "quintillion", "sextillion",
                             "septillion", "octillion",   "nonillion",   "decillion"};

void append_word(std::string& words, std::string_view word) {
  if (!words.empty() && !word.empty()) words += ' ';
  words += word;
}

std::string under_a_thousand(int number) {
  std::string words = number >= 100 ? std::string(kUnits[number / 100]) + " hundred" : "";
  const int rest = number % 100;
  if (rest >= 20) {
    append_word(words, kTens[rest / 10]);
    if (rest % 10 != 0) words += std::string("-") + kUnits[rest % 10];
  } else if (rest > 0) {
    append_word(words, kUnits[rest]);
  }
  return words;
}

}  // namespace

std::string cardinal_words(std::string_view digits) {
  digits.remove_prefix(std::min(digits.find_first_not_of('0'), digits.size()));
  if (digits.empty()) return kUnits[0];
  if (digits.size() > 3 * kScales.size()) return digit_words(digits);
  std::string words;
  while (!digits.empty()) {
    const std::size_t length = (digits.size() - 1) % 3 + 1;
    const int group = std::stoi(std::string(digits.substr(0, length)));
    digits.remove_prefix(length);
    if (group == 0) continue;
    append_word(words, under_a_thousand(group));
    append_word(words, kScales[digits.size() / 3]);
  }
  return words;
}

std::string ordinal_words(std::string_view digits) {
  constexpr std::pair<std::string_view, std::string_view> kEndings[] = {
      {"one", "first"},    {"two", "second"}, {"three", "third"},    {"five", "fifth"},
      {"eight", "eighth"}, {"nine", "ninth"}, {"twelve", "twelfth"}, {"ty", "tieth"}};
  std::string words = cardinal_words(digits);
  for (const auto& [cardinal, ordinal] : kEndings) {
    if (words.ends_with(cardinal))
      return words.replace(words.size() - cardinal.size(), cardinal.size(), ordinal);
  }
  return words + "th";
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
  for (const char digit : digits) append_word(words, kUnits[digit - '0']);
  return words;
}

std::string plural_words(std::string words) {
  if (words.ends_with('y')) return words.replace(words.size() - 1, 1, "ies");
  return words + (words.ends_with('x') ? "es" : "s");
}

}  // namespace tacodca::text
