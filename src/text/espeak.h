#pragma once

#include <string>
#include <string_view>

namespace tacodca::text {

// espeak-ng is under the GPL, so it is never linked: its library is opened when first needed, from
// $TACODCA_ESPEAK_LIBRARY or the system's library path. Each function throws io::InputError when it is
// missing, and may be called from any thread.

/// IPA with stress marks, a space between words, and the punctuation of `text` kept in place.
/// Throws io::InputError for a language that espeak-ng lacks.
std::u32string espeak_phones(std::u32string_view text, const std::string& language);

std::string espeak_version();

/// False, and never an error, when espeak-ng is missing or lacks the language.
bool espeak_speaks(const std::string& language);

}  // namespace tacodca::text
