#pragma once

#include <algorithm>

#include "text/speech.h"
#include "text/unicode.h"

namespace tacodca::synth {

/// The ids to decode a sentence from, ending as a voice's training sentences do: in one mark or two. With
/// none, as in a heading, it holds the last sound for ever, so it gets the voice's full stop. With more, as
/// in `Sir,--`, it waits for further words, so only the first and the last are kept.
inline std::vector<std::int32_t> with_full_stop(const text::Frontend& frontend,
                                                const text::SpeechPiece& sentence) {
  std::vector<std::int32_t> ids = sentence.ids;
  // Among given phones, a dot parts syllables.
  if (frontend.settings().input == "phones" || ids.empty()) return ids;
  const auto is_of_a_word = [&](std::int32_t id) {
    return std::ranges::any_of(text::to_utf32(frontend.symbols().names()[id]), text::is_word_character);
  };
  const auto marks = std::find_if(ids.rbegin(), ids.rend(), is_of_a_word).base();
  if (marks != ids.end()) {
    if (ids.end() - marks > 2) ids.erase(marks + 1, ids.end() - 1);
    return ids;
  }
  for (const char* mark : {".", "。", "।"}) {
    if (const auto id = frontend.symbols().find(mark)) {
      ids.push_back(*id);
      break;
    }
  }
  return ids;
}

}  // namespace tacodca::synth
