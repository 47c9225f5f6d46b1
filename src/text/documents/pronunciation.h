#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "text/documents/document.h"

namespace tacodca::text {

enum class Alphabet { kIpa, kXSampa, kArpabet };

/// The alphabet that SSML calls `name`. Throws std::invalid_argument with the choices.
Alphabet alphabet_named(std::string_view name);

/// A pronunciation in braces, in the phones that this voice was trained on; nothing if it knows only letters.
/// Throws std::invalid_argument for a phone that has no counterpart.
std::optional<std::string> inline_phones(const Frontend& frontend, std::string_view phones,
                                         Alphabet alphabet);

/// Each word as the document has it, with the IPA of all that it is read as. A voice that reads letters, or
/// given phones with spaces between, has no IPA.
std::vector<Pronunciation> pronounce_written_words(const Frontend& frontend, Sentence sentence);

struct GuessedWord {
  std::string text;
  std::string ipa;
  int count = 0;
};

/// The words that neither the English dictionary nor the voice's lexicon has, commonest first.
std::vector<GuessedWord> guessed_words(const Frontend& frontend, const Document& document);

}  // namespace tacodca::text
