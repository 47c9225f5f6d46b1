#include "text/lexicon.h"

#include <algorithm>

#include "text/tidy.h"
#include "text/unicode.h"

namespace tacodca::text {
namespace {

/// The apostrophe of "don't" and the point of "3.5" are inside their words.
bool is_inside_word(std::u32string_view text, std::size_t index) {
  const char32_t c = at(text, index);
  const char32_t before = at(text, index - 1);
  const char32_t after = at(text, index + 1);
  if (c == '\'') return is_letter(before) && is_letter(after);
  if (is_any_of(c, U".,:")) return is_digit(before) && is_digit(after);
  return is_word_character(c) && !is_unspaced(c);
}

bool is_boundary(std::u32string_view text, std::size_t index) {
  return !is_mark(at(text, index)) && !(is_inside_word(text, index - 1) && is_inside_word(text, index));
}

}  // namespace

Lexicon::Lexicon(std::vector<LexiconEntry> entries) : entries_(std::move(entries)) {
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    const std::u32string word = to_utf32(entries_[i].word);
    by_lower_case_[lowercase(word)].push_back(i);
    longest_word_ = std::min(std::max(longest_word_, word.size()), kMaxLexiconWordLength);
  }
}

const LexiconEntry* Lexicon::find(std::u32string_view word) const {
  const auto found = by_lower_case_.find(lowercase(word));
  if (found == by_lower_case_.end()) return nullptr;
  const std::string exact = to_utf8(word);
  for (const std::size_t index : found->second) {
    if (entries_[index].word == exact) return &entries_[index];
  }
  return &entries_[found->second.front()];
}

std::vector<Segment> Lexicon::apply(std::u32string_view text, bool with_respellings) const {
  std::vector<Segment> segments(1);
  for (std::size_t begin = 0; begin < text.size();) {
    const LexiconEntry* entry = nullptr;
    std::size_t end = std::min(begin + longest_word_, text.size());
    if (text[begin] != ' ' && is_boundary(text, begin)) {
      for (; end > begin; --end) {
        entry = is_boundary(text, end) ? find(text.substr(begin, end - begin)) : nullptr;
        if (entry != nullptr && (with_respellings || !entry->is_respelling)) break;
        entry = nullptr;
      }
    }
    if (entry == nullptr) {
      segments.back().text += text[begin++];
      continue;
    }
    if (entry->is_respelling) {
      segments.back().text += to_utf32(entry->pronunciation);
    } else {
      segments.push_back({to_utf32(entry->pronunciation), true});
      segments.emplace_back();
    }
    begin = end;
  }
  return segments;
}

}  // namespace tacodca::text
