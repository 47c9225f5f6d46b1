#pragma once

// English phones in ARPAbet and in IPA, and the table between the two.

#include <string>
#include <string_view>
#include <vector>

namespace tacodca::text {

bool is_ipa_vowel(char32_t c);

/// Whether the text has an ARPAbet vowel with its stress, such as EH1.
bool is_arpabet(std::u32string_view text);
/// Whether it has such a vowel, or a letter that only IPA uses.
bool is_surely_phones(std::u32string_view text);
/// Whether these are all ARPAbet phones, in either case.
bool is_arpabet_only(std::u32string_view phones);

/// Rewrites an ARPAbet phone for the input "flite", whose only stresses are 0 and 1. Anything else stays.
std::string as_flite_phone(const std::string& written);

/// Throws std::invalid_argument for what is not ARPAbet.
std::u32string ipa_of_arpabet(std::u32string_view phones);

/// If `needs_stress` is set and `ipa` has no stress mark, the first full vowel is stressed.
/// Throws std::invalid_argument for a phone that English lacks.
std::vector<std::string> arpabet_of_ipa(std::u32string_view ipa, bool needs_stress = true);

/// Moves each stress mark from the start of its syllable to its vowel, and drops the dots between syllables.
std::u32string as_espeak_writes(std::u32string_view ipa);

}  // namespace tacodca::text
