#include "text/lexicon.h"

#include <algorithm>

#include "text/alphabets.h"
#include "text/cursor.h"
#include "text/english.h"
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

/// After the apostrophe of "l'eau" or "qu'il", but not that of "James's".
bool follows_elision(std::u32string_view text, std::size_t index) {
  return at(text, index - 1) == '\'' && is_letter(at(text, index)) &&
         !is_among(lowercase(Cursor{text, index}.take_letters()), U"d ll m re s t ve");
}

bool begins_possessive(std::u32string_view text, std::size_t index) {
  return Cursor{text, index}.take_word(U"'s");
}

/// A dictionary has "dr.", "am" and "million" too, but only the normaliser can tell what they stand for.
bool overrules_normalizer(const LexiconEntry& entry, std::u32string_view written) {
  if (entry.is_respelling) return true;
  const auto is_plain = [](char32_t c) { return is_letter(c) || is_mark(c) || is_any_of(c, U"'.-"); };
  if (!std::ranges::all_of(written, is_plain)) return true;
  const std::size_t dot = written.find('.');
  const bool has_both_cases =
      std::ranges::any_of(written, is_upper) && std::ranges::any_of(written, is_lower);
  const bool is_domain =
      dot != written.npos && is_letter(at(written, dot + 1)) && is_letter(at(written, dot + 2));
  return is_domain || (dot != written.npos && has_both_cases && to_utf8(written) == entry.word);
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

std::size_t Lexicon::count(std::u32string_view word) const {
  const auto found = by_lower_case_.find(lowercase(word));
  return found == by_lower_case_.end() ? 0 : found->second.size();
}

Lexicon::Match Lexicon::longest_match(std::u32string_view text, std::size_t begin, Pass pass,
                                      bool parts_possessives) const {
  for (std::size_t end = std::min(begin + longest_word_, text.size()); end > begin; --end) {
    if (!is_boundary(text, end) && !follows_elision(text, end) &&
        !(parts_possessives && begins_possessive(text, end)))
      continue;
    const std::u32string_view word = text.substr(begin, end - begin);
    const LexiconEntry* entry = find(word);
    if (entry == nullptr) continue;
    if (pass == Pass::kBeforeNormalizing) return {entry, end};
    // A dictionary's "no." must not take the sentence's full stop.
    const bool takes_stop =
        end == text.size() && word.ends_with('.') && count(word.substr(0, word.size() - 1)) > 0;
    if (!entry->is_respelling && !takes_stop) return {entry, end};
  }
  return {};
}

/// A dictionary's first "a" is the article.
std::u32string Lexicon::phones_of_letter_a() const {
  const LexiconEntry* letter = find(U"a.");
  const LexiconEntry* article = find(U"a");
  if (letter != nullptr && !letter->is_respelling) return to_utf32(letter->pronunciation);
  if (article == nullptr || article->is_respelling || !is_arpabet_only(to_utf32(article->pronunciation)))
    return {};
  const std::u32string phones = is_digit(article->pronunciation.back()) ? U"EY1" : U"EY";
  return is_lower(article->pronunciation[0]) ? lowercase(phones) : phones;
}

std::vector<Segment> Lexicon::apply(std::u32string_view text, Pass pass, bool parts_possessives) const {
  std::vector<Segment> segments(1);
  const auto add_phones = [&](std::u32string phones) {
    segments.push_back({std::move(phones), true});
    segments.emplace_back();
  };
  std::size_t matched_to = 0;
  for (std::size_t begin = 0; begin < text.size();) {
    if (std::u32string phones = text[begin] == kLetterA ? phones_of_letter_a() : U""; !phones.empty()) {
      add_phones(std::move(phones));
      ++begin;
      continue;
    }
    const bool may_begin = is_boundary(text, begin) || (begin == matched_to && follows_elision(text, begin));
    const Match match =
        text[begin] != ' ' && may_begin ? longest_match(text, begin, pass, parts_possessives) : Match();
    if (match.entry == nullptr) {
      segments.back().text += text[begin++];
      continue;
    }
    const std::u32string_view written = text.substr(begin, match.end - begin);
    if (pass == Pass::kBeforeNormalizing && !overrules_normalizer(*match.entry, written)) {
      segments.back().text += written;
    } else if (match.entry->is_respelling) {
      segments.back().text += to_utf32(match.entry->pronunciation);
    } else {
      add_phones(to_utf32(match.entry->pronunciation));
    }
    begin = matched_to = match.end;
  }
  return segments;
}

}  // namespace tacodca::text
