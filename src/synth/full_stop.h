#pragma once

#include "text/speech.h"

namespace tacodca::synth {

/// The ids to decode a sentence from: with the voice's full stop, if it ends in no mark. A voice that learnt
/// from sentences has seen only marks at the end, and holds the last sound of a heading or a lone letter for
/// ever.
inline std::vector<std::int32_t> with_full_stop(const text::Frontend& frontend,
                                                const text::SpeechPiece& sentence) {
  std::vector<std::int32_t> ids = sentence.ids;
  // Among given phones, a dot parts syllables.
  if (frontend.settings().input == "phones" || ids.empty()) return ids;
  if (!text::Cleaned{.tokens = {frontend.symbols().names()[ids.back()]}}.has_speech()) return ids;
  for (const char* mark : {".", "。", "।"}) {
    if (const auto id = frontend.symbols().find(mark)) {
      ids.push_back(*id);
      break;
    }
  }
  return ids;
}

}  // namespace tacodca::synth
