#pragma once

#include <span>
#include <string>
#include <string_view>

#include "text/language.h"
#include "text/settings.h"

namespace tacodca::text {

struct ResolvedSettings {
  TextSettings settings;
  std::string announcement;  ///< One line on what was chosen and the key that overrides it; may be empty.
};

/// Settles "auto" in `language` and `phone_split` from a corpus's raw transcripts. Call it once, before
/// building the Frontend. Throws io::InputError when the input does not suit the language, or needs one.
ResolvedSettings resolve_settings(TextSettings settings, std::span<const std::string> transcripts);

/// The `input` that suits a corpus of ordinary writing, and why, as a sentence. `settings` are resolved.
ResolvedSettings choose_input(TextSettings settings, std::span<const std::string> transcripts);

}  // namespace tacodca::text
