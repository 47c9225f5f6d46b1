#pragma once

// Piper and sherpa-onnx give a graph one id for each code point: of espeak-ng's IPA, or of the text itself.
// These rules say which of a voice's symbols such code points spell.

#include <map>
#include <string>
#include <vector>

#include "text/frontend.h"

namespace tacodca::onnx {

/// Piper fixes the ids of padding, the start and the end at 0, 1 and 2.
inline constexpr std::u32string_view kReservedPoints = U"_^$";
inline constexpr char32_t kEndPoint = kReservedPoints[2];
/// Parts the words of one entry in sherpa-onnx's lexicon, which cannot hold a space.
inline constexpr char32_t kWordBreak = U'‿';

struct Rule {
  std::vector<std::int32_t> symbols;
  int lookahead = 0;  ///< The code points at the end of the pattern that the next rule reads again.
};

struct Spelling {
  /// By pattern. The text is read from a space before its start, and the longest match wins.
  std::map<std::u32string, Rule> rules;
  std::map<char32_t, std::int64_t> ids;
};

/// Whether a host gives this voice espeak-ng's phones, and not the text.
bool takes_espeak_phones(const text::TextSettings& settings);

Spelling spelling_of(const text::Frontend& frontend);

/// The tokens of words that stand within a sentence.
std::vector<std::string> tokens_of_words(const text::Frontend& frontend, const std::string& words);

/// Unicode's NFD, which is what Piper sends.
std::u32string canonically_decomposed(std::u32string_view text);

}  // namespace tacodca::onnx
