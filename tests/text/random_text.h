#pragma once

#include <random>
#include <string>

namespace tacodca::testing {

/// A jumble of what the text rules react to, with no braces and no invalid bytes.
inline std::string random_text(std::mt19937& random) {
  static constexpr const char* kParts[] = {
      " ",      " ",   " ",   "\n",  "\n\n", ".",  ",",   "!",  "\"",   "'",   "-",  "—", "…",
      ":",      "/",   "$",   "%",   "0",    "1",  "05",  "12", "1984", "000", "th", "s", "x",
      "a",      "Z",   "pm",  "Dr",  "St",   "No", "IV",  "km", "Part", "May", "é",  "Ж", "猫",
      "\u0303", "。",  "½",   "(",   ")",    "한", "p.m", "&",  "etc",  "€",   "+",  "@", "com",
      "A",      "CEO", "Jan", "Ave", "TX",   "m2", "°",   "er", "555",  "?",   "*",  "#", ">"};
  std::string text;
  for (auto count = random() % 40; count > 0; --count) text += kParts[random() % std::size(kParts)];
  return text;
}

}  // namespace tacodca::testing
