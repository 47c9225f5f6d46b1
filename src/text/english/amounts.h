#pragma once

// What the readers of money and of measures share.

#include <optional>
#include <string>

#include "text/cursor.h"

namespace tacodca::text::english {

struct Number {
  std::string whole;  ///< Empty in ".5".
  std::string decimals;
  bool grouped = false;  ///< Written in thousands, so surely an amount.

  bool is_one() const { return whole == "1" && decimals.empty(); }
};

bool at_number(const Cursor& cursor);
Number take_number(Cursor& cursor);
std::string amount_words(const Number& number);

/// Takes the scale after a number: " million" for "3 million", and with `short_forms` for "3m". May be empty.
std::string take_scale(Cursor& cursor, bool short_forms);

/// " kilograms per square meter" for the " kg/m2" after a number; otherwise nothing.
std::string take_unit(Cursor& cursor, bool is_one);

/// " per month" for "/mo"; otherwise nothing.
std::string take_rate(Cursor& cursor);

}  // namespace tacodca::text::english
