#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "text/settings.h"

namespace tacodca::text {

/// A reason to think that a transcript's tokens are not what its speaker said.
struct Doubt {
  const char* kind;     ///< "uncertain_number", "phones_as_words", "espeak_limit" or "misread_encoding".
  std::string message;  ///< Says what is doubtful, and the remedy.
};

std::vector<Doubt> doubts_about(std::string_view transcript, const TextSettings& settings);

/// Whether the transcript is IPA or ARPAbet, outside any braces.
bool is_written_in_phones(std::string_view transcript);

/// What espeak-ng would lose of this transcript, and what to use instead; or null.
const char* espeak_limit(std::string_view transcript, std::string_view language);

}  // namespace tacodca::text
