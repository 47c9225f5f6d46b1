#include "synth/live_text.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "text/unicode.h"

namespace tacodca::synth {

LiveText::LiveText(const text::Frontend& frontend, const text::SpeechOptions& options)
    : frontend_(frontend),
      drop_unknown_(options.drop_unknown),
      sentences_(options.max_piece_length, frontend.settings().language) {}

text::Speech LiveText::add_words(std::string_view more) {
  return prepare(sentences_.add(std::exchange(word_, {}).append(more)));
}

text::Speech LiveText::add(std::string_view more) {
  const std::u32string characters = text::to_utf32(more);
  const auto ends_a_word = [](char32_t c) { return text::is_space(c) || text::is_unspaced(c); };
  const auto cut = std::find_if(characters.rbegin(), characters.rend(), ends_a_word).base();
  text::Speech speech;
  if (cut != characters.begin()) speech = add_words(text::to_utf8({characters.begin(), cut}));
  word_ += text::to_utf8({cut, characters.end()});
  return speech;
}

text::Speech LiveText::flush() {
  const std::u32string word = text::to_utf32(word_);
  // "3." may yet become "3.5".
  const bool may_go_on = word.ends_with('.') && text::is_digit(text::at(word, word.size() - 2));
  std::vector<text::Piece> pieces = sentences_.add(std::exchange(word_, {}));
  text::SentenceFeed at_line_end = sentences_;
  const std::vector<text::Piece> last = at_line_end.add("\n");
  if (!may_go_on && !last.empty() && at_line_end.finish().empty()) {
    sentences_ = std::move(at_line_end);
    std::ranges::copy(last, std::back_inserter(pieces));
  }
  return prepare(pieces);
}

text::Speech LiveText::finish(std::string_view more) {
  std::vector<text::Piece> pieces = sentences_.add(std::exchange(word_, {}).append(more));
  std::ranges::copy(sentences_.finish(), std::back_inserter(pieces));
  return prepare(pieces);
}

void LiveText::check() const {
  if (!drop_unknown_) text::refuse_lost_words(frontend_, dropped_);
  if (!has_speech_) text::refuse_silence(dropped_);
}

text::Speech LiveText::prepare(const std::vector<text::Piece>& pieces) {
  text::Speech speech = text::prepare_pieces(frontend_, pieces, {.drop_unknown = true});
  for (const text::UnknownSymbol& symbol : speech.dropped)
    text::merge_unknown(dropped_, std::span(&symbol, 1), symbol.first_line);
  has_speech_ |= !speech.pieces.empty();
  return speech;
}

}  // namespace tacodca::synth
