#pragma once

#include <string>
#include <string_view>

#include "text/english/sounds.h"

namespace tacodca::text::english {

struct Sounds {
  std::u32string ipa;
  bool guessed = false;
};

/// A word from the dictionary, or else built from parts that are there, or else guessed. `written` is Latin
/// letters and apostrophes, or a compound that the dictionary has. `label` chooses a homograph's reading.
Sounds word_sounds(std::u32string_view written, Accent accent, char label = 0);

}  // namespace tacodca::text::english
