#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "corpus/segment/lines.h"

namespace tacodca::corpus {

enum class Break : std::uint8_t { kNone, kClause, kSentence };

struct ScriptWord {
  std::string written;  ///< With its punctuation, and the space after it.
  std::string letters;  ///< As it is spoken, from 'a' to 'z', with kAnyLetter for what cannot be spelled.
  long line = 0;        ///< Where its sentence begins.
  Break after = Break::kNone;
};

/// The text of a recording.
using Script = std::vector<ScriptWord>;

inline constexpr char kAnyLetter = 'z' + 1;

/// Spells out numbers as the language does, English as it sounds, and every script in Latin letters.
/// `language` may be "auto".
Script read_script(std::string_view text, const std::string& language);

struct ScriptFile {
  Script script;
  std::vector<UnusedText> unspeakable_lines;  ///< These are not in the script.
};

/// Reads prose, a list with a phrase on each line, or the words of subtitles or labels. Throws
/// io::InputError.
ScriptFile read_script_file(const std::filesystem::path& file, const std::string& encoding,
                            const std::string& language);

/// The words as written.
std::string text_of(std::span<const ScriptWord> words);

/// The break before a word; for script.size(), the break after the last word.
inline Break break_before(const Script& script, int word) {
  return word == 0 ? Break::kSentence : script[word - 1].after;
}

}  // namespace tacodca::corpus
