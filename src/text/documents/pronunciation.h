#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "text/frontend.h"

namespace tacodca::text {

enum class Alphabet { kIpa, kXSampa, kArpabet };

/// By SSML's names. Throws std::invalid_argument with the choices.
Alphabet alphabet_named(std::string_view name);

/// A pronunciation in braces, in the phones that this voice was trained on; nothing if it knows only letters.
/// Throws std::invalid_argument for a phone that has no counterpart.
std::optional<std::string> inline_phones(const Frontend& frontend, std::string_view phones,
                                         Alphabet alphabet);

}  // namespace tacodca::text
