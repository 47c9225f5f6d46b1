#include "text/sentences.h"

#include <algorithm>

#include "text/english.h"
#include "text/phones.h"
#include "text/sentence_ends.h"
#include "text/tidy.h"
#include "text/unicode.h"

namespace tacodca::text {
namespace {

using Text = std::u32string_view;

constexpr Text kStrongClauseMarks = U";:—；：؛";
constexpr Text kCommas = U",，、،)";

/// Lines joined by single spaces.
struct Paragraph {
  std::u32string text;
  std::vector<long> lines;      ///< The line number of each character.
  std::vector<bool> in_phones;  ///< True where a cut after the character would fall inside braces.
  std::vector<bool> in_form;    ///< True of the characters of "Dr." or "$3 million".
  Pause pause = Pause::kParagraph;

  void mark_phones_and_forms() {
    in_form = within_english_forms(text);
    in_phones.assign(text.size(), false);
    for (std::size_t i = 0; i < text.size(); ++i) {
      const std::size_t close = closing_brace(text, i);
      for (; close != Text::npos && i < close; ++i) in_phones[i] = true;
    }
  }
};

std::vector<Paragraph> paragraphs_of(Text text) {
  std::vector<Paragraph> paragraphs;
  long line = 1;
  int line_ends = 2;  // Since the last visible character.
  bool spaced = false;
  bool parted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (const std::size_t length = wrap_length(text, i); length > 0) {
      i += length;
      ++line;
    }
    const char32_t c = text[i];
    if (is_space(c)) {
      const bool ends_line = c == '\n' || (c == '\r' && at(text, i + 1) != '\n');
      line += ends_line ? 1 : 0;
      line_ends += is_any_of(c, U"\f\u2029") ? 2 : ends_line ? 1 : 0;
      spaced = true;
      parted = parted || c == '\v';
      continue;
    }
    if (const std::size_t length = colour_code_length(text.substr(i)); length > 0) i += length - 1;
    if (is_invisible(c) && !is_any_of(c, U"\u200C\u200D")) continue;
    if (parted && line_ends < 2) paragraphs.back().pause = Pause::kSentence;
    if (parted || line_ends >= 2) paragraphs.emplace_back();
    Paragraph& paragraph = paragraphs.back();
    if (spaced && !paragraph.text.empty()) {
      const bool wrapped_mid_word = line_ends == 1 && is_unspaced(paragraph.text.back()) && is_unspaced(c);
      if (!wrapped_mid_word) paragraph.text += ' ';
    }
    paragraph.text += c;
    paragraph.lines.resize(paragraph.text.size(), line);
    line_ends = 0;
    spaced = parted = false;
  }
  return paragraphs;
}

/// How good a place the gap before `index` is for a breath; 0 is inside a word or phones.
int cut_quality(const Paragraph& paragraph, std::size_t index) {
  const Text text = paragraph.text;
  const char32_t before = text[index - 1];
  if (paragraph.in_phones[index - 1] || is_mark(text[index])) return 0;
  if (text[index] != ' ' && !is_unspaced(before) && before != U'—') return 0;
  if (paragraph.in_form[index - 1] && paragraph.in_form[index]) return 1;
  const bool after_dash = is_any_of(before, U"-–") && is_any_of(at(text, index - 2), U" -");
  if (after_dash || is_any_of(before, kStrongClauseMarks)) return 4;
  if (is_any_of(before, kCommas)) return 3;
  // A cut after "Dr." or inside "$3 million" would change the reading.
  return before == '.' || is_digit(before) || is_digit(at(text, index + 1)) ? 1 : 2;
}

/// Where to cut [begin, end), which is too long: at the best mark, and of equals the nearest to an even
/// share. Every piece has a fifth of `max_length` at least, which bounds how often a character is looked at.
std::size_t best_cut(const Paragraph& paragraph, std::size_t begin, std::size_t end, std::size_t max_length) {
  const std::size_t least = std::max<std::size_t>(max_length / 5, 1);
  const std::size_t last = std::min(begin + max_length, end - least);
  const std::size_t even = begin + (end - begin) / ((end - begin + max_length - 1) / max_length);
  std::size_t best = last;
  std::pair<int, std::ptrdiff_t> best_score{0, 0};
  for (std::size_t i = begin + least; i <= last; ++i) {
    const std::pair score{cut_quality(paragraph, i), -std::abs(static_cast<std::ptrdiff_t>(i - even))};
    if (score > best_score && score.first > 0) {
      best_score = score;
      best = i;
    }
  }
  // Phones stay whole even when that makes the piece too long.
  while (best < end && (paragraph.in_phones[best - 1] || is_mark(paragraph.text[best]))) ++best;
  return best;
}

}  // namespace

std::vector<Piece> split_sentences(std::string_view raw, std::size_t max_length, std::string_view language) {
  max_length = std::max<std::size_t>(max_length, 1);
  std::vector<Piece> pieces;
  for (Paragraph& paragraph : paragraphs_of(to_utf32(raw))) {
    paragraph.mark_phones_and_forms();
    const Text text = paragraph.text;
    std::size_t begin = 0;
    for (const std::size_t end : sentence_ends(text, paragraph.in_form, language)) {
      if (paragraph.in_phones[end - 1]) continue;
      while (begin < end) {
        const std::size_t cut = end - begin > max_length ? best_cut(paragraph, begin, end, max_length) : end;
        pieces.push_back({to_utf8(trim_spaces(text.substr(begin, cut - begin))), paragraph.lines[begin],
                          cut == end ? Pause::kSentence : Pause::kClause});
        begin = at(text, cut) == ' ' ? cut + 1 : cut;
      }
    }
    pieces.back().pause = paragraph.pause;
  }
  return pieces;
}

}  // namespace tacodca::text
