#include "text/lexicon_rows.h"

#include <algorithm>

#include "text/tidy.h"
#include "text/unicode.h"

namespace tacodca::text {
namespace {

using Text = std::u32string_view;
using Row = LexiconRow;
constexpr std::size_t kNotFound = Text::npos;

/// The end of the quoted cell that begins the text, or npos. CMUdict has words such as "QUOTE, never closed.
std::size_t closing_quote(Text text) {
  if (!text.starts_with('"')) return kNotFound;
  std::size_t i = text.find('"', 1);
  while (i != kNotFound && at(text, i + 1) == '"') i = text.find('"', i + 2);
  return i;
}

std::vector<std::u32string> split_cells(Text line, char32_t separator) {
  std::vector<std::u32string> cells;
  for (bool more = true; more;) {
    while (line.starts_with(' ')) line.remove_prefix(1);
    const std::size_t quote = closing_quote(line);
    const std::size_t end = line.find(separator, quote == kNotFound ? 0 : quote);
    const Text cell = trim_spaces(line.substr(0, end));
    cells.emplace_back();
    if (quote == kNotFound || quote + 1 != cell.size()) {
      cells.back() = cell;
    } else {
      for (std::size_t i = 1; i < quote; i += cell[i] == '"' ? 2 : 1) cells.back() += cell[i];
    }
    cells.back() = trim_spaces(tidy_spacing(cells.back()));
    more = end != kNotFound;
    line.remove_prefix(more ? end + 1 : 0);
  }
  return cells;
}

Row split_row(Text line) {
  const auto in_two = [&](std::size_t place, std::size_t width) {
    return std::vector{split_cells(line.substr(0, place), '\n')[0],
                       split_cells(line.substr(place + width), '\n')[0]};
  };
  if (const std::size_t arrow = line.find(U"->"); arrow != kNotFound) {
    return {.cells = in_two(arrow, 2), .is_respelling = true};
  }
  const std::size_t quote = closing_quote(line);
  const std::size_t start = quote == kNotFound ? 1 : quote;
  const std::size_t gap = line.find(U"  ", start);
  const std::size_t past_gap = gap == kNotFound ? line.size() - 1 : line.find_first_not_of(' ', gap);
  for (std::size_t i = start; i <= past_gap && i < line.size(); ++i) {
    const bool in_a_number = is_digit(line[i - 1]) && is_digit(at(line, i + 1));
    if (is_any_of(line[i], U"|;,=") && !in_a_number) {
      return {.cells = split_cells(line, line[i]), .separator = line[i]};
    }
  }
  if (gap != kNotFound) return {.cells = in_two(gap, 1)};
  const std::size_t space = std::min(line.find(' ', start), line.size());
  return {.cells = in_two(space, 0), .only_spaces = true};
}

bool is_blank_or_comment(Text line) {
  return line.find_first_not_of(U" \t|;,\"") == kNotFound || line.starts_with('#') ||
         line.starts_with(U";;;") || line.starts_with(U"sep=") || line.starts_with(U"```");
}

}  // namespace

std::vector<Row> split_lexicon_rows(std::string_view text) {
  std::vector<Row> rows;
  long number = 0;
  for (const std::string_view utf8 : split(text, '\n')) {
    ++number;
    std::u32string whole = to_utf32(utf8);
    std::ranges::replace_if(whole, [](char32_t c) { return is_space(c) && c != '\t'; }, U' ');
    const Text uncommented = Text(whole).substr(0, whole.find(U" # "));
    const Text line = trim_spaces(uncommented);
    if (is_blank_or_comment(line)) continue;
    // In a table cut at commas or the like, a tab is only white space.
    const std::size_t usual =
        rows.empty() || rows[0].separator == 0 ? kNotFound : line.find(rows[0].separator);
    const bool has_tabs = line.find('\t') < usual && line.find(U"->") == kNotFound;
    // Untrimmed, because a tab at the start may follow an empty first cell.
    rows.push_back(has_tabs ? Row{.cells = split_cells(uncommented, '\t')} : split_row(line));
    rows.back().line = number;
  }
  return rows;
}

}  // namespace tacodca::text
