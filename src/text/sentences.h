#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "tacodca/text.h"

namespace tacodca::text {

enum class Pause { kClause, kSentence, kParagraph };

struct Piece {
  std::string text;                ///< As written, but on one line.
  long line = 1;                   ///< Where it begins.
  Pause pause = Pause::kSentence;  ///< The pause after it. The last piece ends a paragraph.
};

/// Cuts UTF-8 text into sentences, in linear time. A single line end is a space, a vertical tab ends a
/// sentence, and a blank line a paragraph. A sentence of more than `max_length` code points is cut at a
/// clause mark, or else at a space. The language tells which dots belong to abbreviations.
std::vector<Piece> split_sentences(std::string_view raw, std::size_t max_length = kDefaultPieceLength,
                                   std::string_view language = "und");

}  // namespace tacodca::text
