#pragma once

// English phones in ARPAbet and in IPA, and the table between the two.

#include <string>
#include <string_view>
#include <vector>

namespace tacodca::text {

bool is_ipa_vowel(char32_t c);

/// Whether these are all ARPAbet phones, in either case.
bool is_arpabet_only(std::u32string_view phones);

/// A phone in the set of the input "flite", whose stresses are 0 and 1. What is not ARPAbet stays as it is.
std::string as_flite_phone(const std::string& written);

/// Throws std::invalid_argument for what is not ARPAbet.
std::u32string ipa_of_arpabet(std::u32string_view phones);

/// With `needs_stress` and no stress mark at all, the first full vowel is stressed.
/// Throws std::invalid_argument for a phone that English lacks.
std::vector<std::string> arpabet_of_ipa(std::u32string_view ipa, bool needs_stress = true);

/// espeak-ng marks stress at the vowel, where dictionaries mark it at the syllable, and it parts no
/// syllables.
std::u32string as_espeak_writes(std::u32string_view ipa);

}  // namespace tacodca::text
