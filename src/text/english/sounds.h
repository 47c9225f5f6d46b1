#pragma once

// Rules on a word's sounds. These are IPA as the dictionary has it: with stress marks before the vowel and
// espeak-ng's length marks, but with no flaps, and with əɹ and ɜːɹ for the r-coloured vowels.

#include <string>
#include <string_view>

namespace tacodca::text::english {

enum class Accent { kAmerican, kBritish };

inline constexpr char32_t kMainStress = U'ˈ';
inline constexpr char32_t kSecondaryStress = U'ˌ';

bool has_vowel(std::u32string_view ipa);
bool begins_with_vowel(std::u32string_view ipa);

/// Keeps only the last main stress. If there is none, the first secondary stress or full vowel gets it.
std::u32string with_one_main_stress(std::u32string ipa);

/// Weakens the main stress, for the later part of a compound.
std::u32string with_secondary_stress(std::u32string ipa);

/// Puts a schwa before an l, m, n or r that would be a syllable by itself, as in "Tumblr".
std::u32string with_every_syllable_voiced(std::u32string ipa);

/// The sound of "-s" and of "-ed" after `stem`.
std::u32string_view s_ending(std::u32string_view stem);
std::u32string_view ed_ending(std::u32string_view stem);

/// The regular British counterpart of an American reading. The spelling tells "lot" from "father".
std::u32string as_british(std::u32string_view american, std::u32string_view spelling);

/// With the flaps and r-coloured vowels of espeak-ng's American, or the vowels of its British.
std::u32string in_espeak_conventions(std::u32string_view ipa, Accent accent);

}  // namespace tacodca::text::english
