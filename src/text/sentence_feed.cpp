#include "text/sentence_feed.h"

#include <algorithm>

namespace tacodca::text {

std::vector<Piece> SentenceFeed::numbered(std::vector<Piece> pieces) const {
  for (Piece& piece : pieces) piece.line += lines_before_;
  return pieces;
}

std::vector<Piece> SentenceFeed::add(std::string_view more) {
  // Whether the last sentence is over is whether a name would begin another: after "St." it would not.
  constexpr std::string_view kNextWord = "Lee";
  held_ += more;
  const bool line_ended = held_.ends_with('\n');
  std::vector<Piece> pieces =
      numbered(split_sentences(line_ended ? held_ + std::string(kNextWord) : held_, max_length_, language_));
  if (pieces.empty()) return {};
  std::string rest = std::move(pieces.back().text);
  pieces.pop_back();
  if (line_ended) rest.erase(rest.size() - std::min(rest.size(), kNextWord.size()));
  if (pieces.empty()) return {};

  rest += held_.substr(held_.find_last_not_of(" \t\r\n") + 1);
  lines_before_ += std::ranges::count(held_, '\n') - std::ranges::count(rest, '\n');
  held_ = std::move(rest);
  return pieces;
}

}  // namespace tacodca::text
