#pragma once

#include <span>
#include <string>
#include <string_view>

namespace tacodca::text {

/// "pt" for "pt-BR" and for "por".
std::string primary_language(std::string_view language);

/// True for "en", "en-gb" and the like.
bool is_english(std::string_view language);

/// True for letters, digits, hyphens and underscores that begin with a letter.
bool is_language_tag(std::string_view language);

/// "French" for "fr".
std::string language_name(std::string_view language);

/// The language whose commonest words fill these transcripts, of the ten that it knows; otherwise "und".
std::string identify_language(std::span<const std::string> transcripts);

}  // namespace tacodca::text
