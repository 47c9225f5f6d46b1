#pragma once

#include "text/speech.h"

namespace tacodca::text {

/// A word as it was written, and the tokens that say it, without the punctuation around them.
struct Word {
  std::string text;
  int first_token = 0;
  int end_token = 0;
};

/// The words of a piece that have any sound, in order. "$3.50" is one word, although it is read as several.
std::vector<Word> find_words(const Frontend& frontend, const SpeechPiece& piece);

}  // namespace tacodca::text
