#include "text/documents/written.h"

#include <algorithm>

#include "text/tidy.h"
#include "text/unicode.h"
#include "text/words.h"

namespace tacodca::text {
namespace {

std::size_t span_index_at(const Sentence& sentence, std::size_t offset) {
  return std::ranges::upper_bound(sentence.spans, offset, {}, &Span::begin) - sentence.spans.begin() - 1;
}

/// What the document has for these bytes of `raw`. A reading belongs to the range in which it begins.
std::string written_between(const Sentence& sentence, std::size_t begin, std::size_t end) {
  const std::string& raw = sentence.piece.raw;
  if (sentence.spans.empty()) return raw.substr(begin, end - begin);
  std::string text;
  for (std::size_t index = span_index_at(sentence, begin); begin < end; ++index) {
    const Span& span = sentence.spans[index];
    const std::size_t stop =
        index + 1 < sentence.spans.size() ? std::min(end, sentence.spans[index + 1].begin) : end;
    text += !span.written ? raw.substr(begin, stop - begin) : span.begin == begin ? *span.written : "";
    begin = stop;
  }
  return text;
}

/// find_words() leaves out a word that has no sound, and the next must not be found inside that one.
std::size_t find_whole_word(std::string_view raw, std::string_view word, std::size_t from) {
  const auto is_plain = [&](std::size_t i) { return i < raw.size() && raw[i] > ' ' && raw[i] <= '~'; };
  const std::size_t first = raw.find(word, from);
  for (std::size_t at = first; at != std::string_view::npos; at = raw.find(word, at + 1)) {
    const std::size_t end = at + word.size();
    if (!(is_plain(at - 1) && is_plain(at)) && !(is_plain(end - 1) && is_plain(end))) return at;
  }
  return first;
}

std::size_t bytes_before_punctuation(std::string_view word) {
  std::u32string text = to_utf32(word);
  while (text.size() > 1 && is_punctuation(text.back())) text.pop_back();
  return to_utf8(text).size();
}

}  // namespace

std::vector<WrittenWord> find_written_words(const Frontend& frontend, const Sentence& sentence) {
  const std::string& raw = sentence.piece.raw;
  std::vector<WrittenWord> words;
  std::vector<std::pair<std::size_t, std::size_t>> ranges;
  for (const Word& word : find_words(frontend, sentence.piece)) {
    const std::size_t reached = ranges.empty() ? 0 : ranges.back().second;
    const std::size_t found = find_whole_word(raw, word.text, reached);
    if (found == std::string::npos) continue;  // It holds bytes that are not UTF-8.
    const Span* span = sentence.spans.empty() ? nullptr : &sentence.spans[span_index_at(sentence, found)];
    const std::size_t begin = span != nullptr && span->written ? span->begin : found;
    if (ranges.empty() || begin >= reached) {
      words.push_back({.first_token = word.first_token});
      ranges.emplace_back(begin, 0);
    }
    words.back().end_token = word.end_token;
    words.back().letters_end = found + bytes_before_punctuation(word.text);
    ranges.back().second = found + word.text.size();
  }
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::size_t next = i + 1 < words.size() ? ranges[i + 1].first : raw.size();
    words[i].text = written_between(sentence, ranges[i].first, ranges[i].second);
    words[i].caption =
        to_utf8(tidy_spacing(to_utf32(written_between(sentence, i == 0 ? 0 : ranges[i].first, next))));
  }
  // What is left of a reading that began in the sentence before.
  std::erase_if(words, [](const WrittenWord& word) { return word.text.empty(); });
  return words;
}

int token_at(std::span<const WrittenWord> words, std::size_t offset, int token_count) {
  const auto word = std::ranges::upper_bound(words, offset, {}, &WrittenWord::letters_end);
  return word == words.begin() ? 0 : word == words.end() ? token_count : word->first_token;
}

}  // namespace tacodca::text
