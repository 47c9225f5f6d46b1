#pragma once

#include "text/sentences.h"

namespace tacodca::text {

/// Cuts text into sentences as it arrives. A sentence is given out once the next has begun, or its line has
/// ended.
class SentenceFeed {
 public:
  explicit SentenceFeed(std::size_t max_length = kDefaultPieceLength, std::string language = "und")
      : max_length_(max_length), language_(std::move(language)) {}

  /// Takes UTF-8 that does not end inside a word. With `awaits_next`, a line end gives out nothing.
  std::vector<Piece> add(std::string_view more, bool awaits_next = false);
  /// What is left at the end of the text.
  std::vector<Piece> finish() { return numbered(split_sentences(held_, max_length_, language_)); }

 private:
  std::vector<Piece> numbered(std::vector<Piece> pieces) const;

  std::size_t max_length_;
  std::string language_;
  std::string held_;
  long lines_before_ = 0;
};

}  // namespace tacodca::text
