#include "text/phones.h"

#include <algorithm>

#include "text/tidy.h"
#include "text/unicode.h"

namespace tacodca::text {
namespace {

constexpr std::size_t kNoBrace = std::u32string_view::npos;

bool is_tie_bar(char32_t c) { return c == 0x0361 || c == 0x035C; }

template <class Visit>
void for_each_piece(std::u32string_view text, const Visit& visit) {
  while (!text.empty()) {
    const auto length = static_cast<std::size_t>(std::ranges::find_if(text, is_space) - text.begin());
    if (length > 0) visit(text.substr(0, length));
    text.remove_prefix(std::min(length + 1, text.size()));
  }
}

}  // namespace

std::size_t closing_brace(std::u32string_view text, std::size_t open) {
  constexpr std::size_t kMaxLength = 2000;
  if (at(text, open) != '{') return kNoBrace;
  const std::size_t next = text.substr(0, open + kMaxLength).find_first_of(U"{}", open + 1);
  return at(text, next) == '}' ? next : kNoBrace;
}

std::vector<Segment> split_inline_phones(std::u32string_view text) {
  std::vector<Segment> segments(1);
  for (std::size_t i = 0; i < text.size(); ++i) {
    const std::size_t close = closing_brace(text, i);
    if (close == kNoBrace) {
      segments.back().text += text[i];
      continue;
    }
    const std::u32string phones = tidy_spacing(text.substr(i + 1, close - i - 1));
    if (!trim_spaces(phones).empty()) {
      segments.push_back({std::u32string(trim_spaces(phones)), true});
      segments.emplace_back();
    }
    i = close;
  }
  return segments;
}

std::vector<std::string> spaced_tokens(std::u32string_view phones) {
  std::vector<std::string> tokens;
  for_each_piece(phones, [&](std::u32string_view piece) { tokens.push_back(to_utf8(compose(piece))); });
  return tokens;
}

std::vector<std::string> ipa_tokens(std::u32string_view phones) {
  std::vector<std::string> tokens;
  for (std::size_t begin = 0, end = 1; begin < phones.size(); begin = end++) {
    while (phones[begin] != ' ' && end < phones.size() && phones[end] != ' ' &&
           (is_mark(phones[end]) || is_tie_bar(phones[end - 1]))) {
      ++end;
    }
    tokens.push_back(to_utf8(compose(phones.substr(begin, end - begin))));
  }
  return tokens;
}

void PhoneSplitGuess::add(std::u32string_view phones) {
  for_each_piece(phones, [&](std::u32string_view piece) {
    const auto letters =
        std::ranges::count_if(piece, [](char32_t c) { return is_letter(c) && !is_modifier_letter(c); });
    if (letters == 0) return;
    // ASCII phone sets have names such as "pau" and "uang"; in IPA only a triphthong has three letters.
    const bool is_ascii = std::ranges::all_of(piece, [](char32_t c) { return c < 0x80; });
    ++pieces_;
    if (letters >= (is_ascii ? 5 : 3)) ++word_like_pieces_;
  });
}

bool PhoneSplitGuess::spaces_part_words() const { return word_like_pieces_ * 5 > pieces_; }

}  // namespace tacodca::text
