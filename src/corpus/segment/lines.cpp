#include "corpus/segment/lines.h"

#include <algorithm>

#include "corpus/string_tools.h"
#include "text/sentences.h"

namespace tacodca::corpus {
namespace {

/// Whether the characters between two spaces are a rule, an address or an identifier, and not a word.
bool is_code(std::u32string_view token) {
  constexpr std::size_t kShortestRule = 4;
  constexpr std::size_t kLongestWord = 40;
  constexpr int kMaxSwitches = 2;  // Between letters and digits, as in "B2B".
  if (std::ranges::none_of(token, text::is_word_character))
    return token.size() >= kShortestRule && token.find('.') == std::u32string_view::npos;
  // Scripts without spaces have long tokens that are no code.
  if (std::ranges::max(token) > '~') return false;
  int switches = 0;
  for (std::size_t at = 1; at < token.size(); ++at) {
    switches += text::is_word_character(token[at - 1]) && text::is_word_character(token[at]) &&
                text::is_digit(token[at - 1]) != text::is_digit(token[at]);
  }
  return switches > kMaxSwitches || token.size() > kLongestWord || token.starts_with(U"www.") ||
         token.find(U"://") != std::u32string_view::npos;
}

bool is_unspeakable(std::string_view line) {
  std::size_t in_code = 0;
  std::size_t in_words = 0;
  while (!line.empty()) {
    const std::u32string token = text::to_utf32(take_word(line));
    if (is_code(token)) {
      in_code += token.size();
    } else if (std::ranges::any_of(token, text::is_word_character)) {
      in_words += token.size();
    }
  }
  return in_code >= 2 * in_words;
}

}  // namespace

std::vector<UnusedText> remove_unspeakable_lines(std::string& text) {
  std::vector<UnusedText> removed;
  for (const auto& [number, line] : filled_lines(text)) {
    if (!is_unspeakable(line)) continue;
    removed.push_back({number, std::string(line)});
    std::fill_n(text.begin() + (line.data() - text.data()), line.size(), ' ');
  }
  return removed;
}

bool has_a_phrase_on_each_line(std::string_view text, std::string_view language) {
  constexpr std::size_t kNarrowestPage = 55;
  const std::vector<Line> lines = filled_lines(text);
  std::vector<std::size_t> lengths;
  std::size_t with_a_stop_inside = 0;
  for (const Line& line : lines) {
    lengths.push_back(count_code_points(line.text));
    with_a_stop_inside += text::split_sentences(line.text, line.text.size(), language).size() > 1;
  }
  // Wrapped prose shows in sentences that end anywhere in a line.
  if (with_a_stop_inside * 10 >= lines.size()) return false;
  // Without stops, it shows in lines that are nearly all as long as the longest.
  std::ranges::sort(lengths);
  const std::size_t width = lengths[lengths.size() * 9 / 10];
  return width < kNarrowestPage || lengths[lengths.size() / 3] * 5 < width * 4;
}

}  // namespace tacodca::corpus
