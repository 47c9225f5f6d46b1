#include "text/sentence_feed.h"

#include <algorithm>

#include "text/unicode.h"

namespace tacodca::text {

std::vector<Piece> SentenceFeed::numbered(std::vector<Piece> pieces) const {
  for (Piece& piece : pieces) piece.line += lines_before_;
  return pieces;
}

std::vector<Piece> SentenceFeed::add(std::string_view more, bool awaits_next) {
  // Whether the last sentence is over is whether a name would begin another: after "St." it would not.
  constexpr std::string_view kNextWord = "Lee";
  held_ += more;
  const bool line_ended = !awaits_next && held_.ends_with('\n');
  std::vector<Piece> pieces =
      numbered(split_sentences(line_ended ? held_ + std::string(kNextWord) : held_, max_length_, language_));
  if (pieces.empty()) return {};
  std::string rest = std::move(pieces.back().text);
  pieces.pop_back();
  if (line_ended) rest.erase(rest.size() - std::min(rest.size(), kNextWord.size()));
  if (pieces.empty()) return {};

  const std::u32string all = to_utf32(held_);
  const auto is_blank = [](char32_t c) { return is_space(c) || is_invisible(c); };
  rest += to_utf8({std::find_if_not(all.rbegin(), all.rend(), is_blank).base(), all.end()});
  lines_before_ += std::ranges::count(held_, '\n') - std::ranges::count(rest, '\n');
  held_ = std::move(rest);
  return pieces;
}

}  // namespace tacodca::text
