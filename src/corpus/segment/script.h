#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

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

/// Spells out numbers as the language does, and writes every script in Latin letters. `language` may be
/// "auto".
Script read_script(std::string_view text, const std::string& language);

/// Of subtitles or labels, only the words are used. Throws io::InputError.
Script read_script_file(const std::filesystem::path& file, const std::string& encoding,
                        const std::string& language);

/// The words as written.
std::string text_of(std::span<const ScriptWord> words);

/// What comes before a word, or, for script.size(), after the last.
inline Break break_before(const Script& script, int word) {
  return word == 0 ? Break::kSentence : script[word - 1].after;
}

}  // namespace tacodca::corpus
