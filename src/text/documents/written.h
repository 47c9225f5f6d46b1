#pragma once

#include <span>
#include <string>
#include <vector>

#include "text/documents/document.h"

namespace tacodca::text {

/// A word as the document has it, and the tokens that say it. All that one <sub> or <say-as> holds is one
/// word.
struct WrittenWord {
  std::string text;
  /// The word with the spaces and signs up to the next one, so that the captions add up to the sentence.
  std::string caption;
  int first_token = 0;
  int end_token = 0;
  std::size_t letters_end = 0;  ///< Where its closing punctuation begins, in bytes of the sentence's `raw`.
};

/// `sentence` must have its tokens.
std::vector<WrittenWord> find_written_words(const Frontend& frontend, const Sentence& sentence);

/// The token at which something that is written at this byte takes effect, which is at the edge of a word.
int token_at(std::span<const WrittenWord> words, std::size_t offset, int token_count);

}  // namespace tacodca::text
