#pragma once

#include <string>
#include <string_view>

namespace tacodca::text::english {

/// The likeliest American reading of lower-case ASCII letters. It has one main stress and a vowel in every
/// syllable, or else it is empty, as for letters that cannot be said as a word.
std::u32string guess_sounds(std::u32string_view word, bool is_name);

}  // namespace tacodca::text::english
