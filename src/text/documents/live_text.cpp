#include "text/documents/live_text.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "text/unicode.h"

namespace tacodca::text {

LiveText::LiveText(const Frontend& frontend, const SpeechOptions& options)
    : frontend_(frontend),
      drop_unknown_(options.drop_unknown),
      plain_(frontend),
      sentences_(options.max_piece_length, frontend.settings().language) {}

std::vector<Sentence> LiveText::add(std::string_view more, bool will_flush) {
  const std::u32string characters = to_utf32(more);
  const auto ends_a_word = [](char32_t c) { return is_space(c) || is_unspaced(c); };
  const auto cut = std::find_if(characters.rbegin(), characters.rend(), ends_a_word).base();
  std::vector<Sentence> whole;
  if (cut != characters.begin())
    whole = prepare(sentences_.add(plain_.add(take_word() + to_utf8({characters.begin(), cut})), will_flush));
  word_ += to_utf8({cut, characters.end()});
  return whole;
}

std::string LiveText::take_word() { return std::exchange(word_, {}).substr(std::exchange(given_, 0)); }

std::vector<Sentence> LiveText::flush() {
  std::vector<Piece> pieces = sentences_.add(plain_.add(word_.substr(std::exchange(given_, word_.size()))));
  // "3." may yet become "3.5", and "www.example." a longer address.
  const bool may_go_on = word_.size() > 1 && word_.ends_with('.') &&
                         (is_digit(word_[word_.size() - 2]) || word_.starts_with("www.") ||
                          word_.find_first_of("@/") != std::string::npos);
  PlainText ended = plain_;
  SentenceFeed at_line_end = sentences_;
  const std::vector<Piece> last = at_line_end.add(ended.add("", /*last=*/true) + '\n');
  if (!may_go_on && !last.empty() && at_line_end.finish().empty()) {
    plain_ = std::move(ended);
    sentences_ = std::move(at_line_end);
    std::ranges::copy(last, std::back_inserter(pieces));
  }
  return prepare(pieces);
}

std::vector<Sentence> LiveText::finish(std::string_view more) {
  std::vector<Piece> pieces =
      sentences_.add(plain_.add(take_word().append(more), /*last=*/true), /*awaits_next=*/true);
  std::ranges::copy(sentences_.finish(), std::back_inserter(pieces));
  return prepare(pieces);
}

void LiveText::check() const {
  if (!drop_unknown_) refuse_lost_words(frontend_, dropped_);
  if (!has_speech_) refuse_silence(dropped_);
}

std::vector<Sentence> LiveText::prepare(const std::vector<Piece>& pieces) {
  Speech speech = prepare_pieces(frontend_, pieces, {.drop_unknown = true});
  for (const UnknownSymbol& symbol : speech.dropped)
    merge_unknown(dropped_, std::span(&symbol, 1), symbol.first_line);
  has_speech_ |= !speech.pieces.empty();
  std::vector<Sentence> sentences;
  sentences.reserve(speech.pieces.size());
  for (SpeechPiece& piece : speech.pieces) sentences.push_back({std::move(piece)});
  return sentences;
}

}  // namespace tacodca::text
