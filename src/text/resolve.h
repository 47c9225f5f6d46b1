#pragma once

#include <span>
#include <string>
#include <string_view>

#include "text/settings.h"

namespace tacodca::text {

struct ResolvedSettings {
  TextSettings settings;
  std::string announcement;  ///< One line on what was chosen and the key that overrides it; may be empty.
};

/// Settles "auto" in `language` and `phone_split` from a corpus's raw transcripts. Call it once, before
/// building the Frontend. Throws io::InputError when espeak-ng needs a language and the text is not English.
ResolvedSettings resolve_settings(TextSettings settings, std::span<const std::string> transcripts);

/// True for "en", "en-gb" and the like.
bool is_english(std::string_view language);

/// True for letters, digits, hyphens and underscores that begin with a letter.
bool is_language_tag(std::string_view language);

}  // namespace tacodca::text
