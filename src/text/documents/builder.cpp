#include "text/documents/builder.h"

#include <algorithm>
#include <utility>

#include "text/tidy.h"
#include "text/unicode.h"

namespace tacodca::text {
namespace {

constexpr std::u32string_view kClosingSigns = U".,;:!?…)]”’»。、，；：！？」』）";

void begin_span(Sentence& sentence, const Prosody& prosody, std::optional<std::string> written) {
  std::vector<Span>& spans = sentence.spans;
  const std::size_t begin = sentence.piece.raw.size();
  if (!spans.empty() && spans.back().begin == begin && spans.back().written.value_or("").empty())
    spans.pop_back();
  const bool goes_on = !spans.empty() && !written && !spans.back().written && spans.back().prosody == prosody;
  if (!goes_on) spans.push_back({begin, prosody, std::move(written)});
}

void end_sentence(Sentence& sentence, Pause pause) {
  std::string& raw = sentence.piece.raw;
  if (raw.ends_with(' ')) raw.pop_back();
  sentence.piece.pause = pause;
  std::erase_if(sentence.spans, [&](const Span& span) { return span.begin >= raw.size(); });
  for (Mark& mark : sentence.marks) mark.offset = std::min(mark.offset, raw.size());
  if (sentence.spans.size() == 1 && sentence.spans[0].prosody == Prosody{} && !sentence.spans[0].written)
    sentence.spans = std::vector<Span>();
}

}  // namespace

template <class IsSilent>
void DocumentBuilder::add_words(std::string_view utf8, long line, const IsSilent& is_silent) {
  const std::u32string text = to_utf32(utf8);
  for (auto begin = text.begin(); begin != text.end();) {
    const auto end = is_space(*begin) ? begin + 1 : std::find_if(begin, text.end(), is_space);
    const std::u32string_view word(begin, end);
    if (is_space(*begin) || std::ranges::none_of(word, is_silent)) {
      append(word, line);
    } else {
      std::u32string spoken(word);
      std::ranges::replace_if(spoken, is_silent, U' ');
      add_reading(to_utf8(spoken), to_utf8(word), line);
    }
    line += *begin == '\n' ? 1 : 0;
    begin = end;
  }
}

void DocumentBuilder::add_text(std::string_view text, long line) {
  add_words(text, line, [](char32_t c) { return c == '{' || c == '}'; });
}

void DocumentBuilder::add_code(std::string_view text, long line, std::u32string_view kept_signs) {
  add_words(text, line, [&](char32_t c) { return !is_word_character(c) && !is_any_of(c, kept_signs); });
}

void DocumentBuilder::add_reading(std::string_view spoken, std::string_view written, long line) {
  const std::u32string words(trim_spaces(tidy_spacing(to_utf32(spoken))));
  if (words.empty()) {
    append(U" ", line);
    return;
  }
  const std::u32string shown(trim_spaces(tidy_spacing(to_utf32(written))));
  append(words, line, to_utf8(shown.empty() ? words : shown));
}

void DocumentBuilder::append(std::u32string_view text, long line, std::optional<std::string> written) {
  const bool is_reading = written.has_value();
  for (const char32_t c : text) {
    if (is_space(c)) {
      space_ = c == '\n' || space_ == '\n' ? U'\n' : U' ';  // A line end may wrap a word.
    } else if (!is_invisible(c) || is_any_of(c, U"\u200C\u200D")) {
      begin_visible(c, line, written);
      put(c, line);
    }
  }
  if (is_reading && !written) changes_.push_back({block_.size(), changes_.back().style});
}

/// Writes the space, the break, the marks and the style that waited. It takes `written`, if that is given.
void DocumentBuilder::begin_visible(char32_t c, long line, std::optional<std::string>& written) {
  const bool cuts = !block_.empty() && (break_seconds_ > 0 || style.speaker != changes_.back().style.speaker);
  if (cuts && space_ == 0 && !written && is_any_of(c, kClosingSigns)) return;  // It stays with its word.
  const char32_t space = cuts ? U' ' : space_;
  space_ = 0;
  if (space != 0 && !block_.empty()) put(space, line);
  const bool parts_words = written && (is_word_character(last_character()) || last_character() == '}');
  if (block_.empty() || cuts || written || !marks_.empty() || style != changes_.back().style) {
    changes_.push_back({block_.size(), style, std::exchange(written, std::nullopt),
                        std::exchange(break_seconds_, 0), std::exchange(marks_, {})});
  }
  if (parts_words) put(' ', line);
}

void DocumentBuilder::put(char32_t c, long line) {
  block_ += c;
  lines_.push_back(line);
}

void DocumentBuilder::end_block(Pause pause) {
  space_ = 0;
  if (block_.empty()) {
    if (!sentences_.empty()) sentences_.back().piece.pause = std::max(sentences_.back().piece.pause, pause);
    return;
  }
  if (!options_.split) std::ranges::replace(block_, U'\n', U' ');
  const std::string text = to_utf8(block_);
  std::vector<Piece> pieces = options_.split ? split_sentences(text, options_.max_piece_length, language_)
                                             : std::vector<Piece>{{text}};
  pieces.back().pause = pause;
  std::size_t offset = 0;
  std::size_t next_change = 0;
  for (const Piece& piece : pieces) add_piece(piece, offset, next_change);
  block_.clear();
  lines_.clear();
  changes_.clear();
}

/// The splitter only leaves characters out, so each one of a piece is found further on in the block.
void DocumentBuilder::add_piece(const Piece& piece, std::size_t& offset, std::size_t& next_change) {
  Sentence sentence;
  if (next_change > 0) {
    const Change& last = changes_[next_change - 1];
    sentence.speaker = last.style.speaker;
    begin_span(sentence, last.style.prosody, last.written ? std::optional<std::string>("") : std::nullopt);
  }
  for (const char32_t c : to_utf32(piece.text)) {
    if (c != ' ') offset = block_.find(c, offset);
    for (; next_change < changes_.size() && changes_[next_change].offset <= offset; ++next_change) {
      Change& change = changes_[next_change];
      if (!sentence.piece.raw.empty() &&
          (change.break_seconds > 0 || change.style.speaker != sentence.speaker)) {
        end_sentence(sentence, Pause::kClause);
        sentence.runs_on = change.break_seconds > 0;
        sentences_.push_back(std::exchange(sentence, {}));
      }
      for (Mark& mark : change.marks)
        sentence.marks.push_back({std::move(mark.name), sentence.piece.raw.size(), mark.break_seconds});
      sentence.break_seconds += change.break_seconds;
      sentence.speaker = change.style.speaker;
      begin_span(sentence, change.style.prosody, change.written);
    }
    if (sentence.piece.raw.empty()) sentence.piece.line = lines_[offset];
    sentence.piece.raw += to_utf8(c);
    offset += c != ' ' ? 1 : 0;
  }
  end_sentence(sentence, piece.pause);
  sentences_.push_back(std::move(sentence));
}

std::vector<Sentence> DocumentBuilder::finish() {
  end_block(Pause::kParagraph);
  sentences_.push_back({.break_seconds = break_seconds_, .marks = std::move(marks_)});
  return std::move(sentences_);
}

}  // namespace tacodca::text
