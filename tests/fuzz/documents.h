#pragma once

#include <algorithm>
#include <cmath>

#include "tests/fuzz/harness.h"
#include "text/documents/written.h"

namespace tacodca::fuzz {

/// What the narrator relies on, of any document that is not refused.
inline void check_document(std::string_view bytes, text::Markup markup) {
  text::Frontend frontend({.input = bytes.size() % 2 == 0 ? "flite" : "characters", .language = "en"});
  frontend.set_symbols(text::SymbolTable({"a", "e", "t", " ", ".", "AH0", "T"}));
  const text::SpeechOptions options{
      .split = bytes.size() % 7 != 0, .drop_unknown = true, .max_piece_length = 1 + bytes.size() % 64};
  text::Document document = text::prepare_document(frontend, bytes, {markup, "a", options, {"ann", "bo"}});
  for (text::Sentence& sentence : document.sentences) {
    const std::size_t size = sentence.piece.raw.size();
    require(!sentence.piece.ids.empty() || &sentence == &document.sentences.back(),
            "only the last is speechless");
    require(sentence.break_seconds >= 0 && std::isfinite(sentence.break_seconds),
            "a break is a length of time");
    require(sentence.spans.empty() || sentence.spans[0].begin == 0, "spans begin with the sentence");
    require(std::ranges::is_sorted(sentence.spans, {}, &text::Span::begin), "spans are in order");
    for (const auto& [begin, prosody, written] : sentence.spans) {
      require(begin < size && prosody.rate >= 0.25 && prosody.rate <= 4 &&
                  std::abs(prosody.semitones) <= 12 && prosody.gain >= 0 && prosody.gain <= 10,
              "a span is within its limits");
    }
    for (const text::Mark& mark : sentence.marks) require(mark.offset <= size, "a mark is in its sentence");
    for (const std::int32_t id : sentence.piece.ids)
      sentence.piece.tokens.push_back(frontend.symbols().names()[id]);
    int reached = 0;
    for (const text::WrittenWord& word : text::find_written_words(frontend, sentence)) {
      require(word.first_token >= reached && word.end_token <= std::ssize(sentence.piece.ids),
              "words are in order");
      require(word.caption.find('\n') == std::string::npos, "a caption is on one line");
      reached = word.end_token;
    }
  }
}

}  // namespace tacodca::fuzz
