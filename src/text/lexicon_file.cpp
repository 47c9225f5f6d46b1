// parse_lexicon: CMUdict, Kaldi and MFA dictionaries, and tables saved by spreadsheets.

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <set>

#include "io/error.h"
#include "text/lexicon.h"
#include "text/tidy.h"
#include "text/unicode.h"

namespace tacodca::text {
namespace {

using Text = std::u32string_view;
constexpr std::size_t kNone = Text::npos;

struct Row {
  long line = 0;
  std::vector<std::u32string> cells;
  bool is_respelling = false;
  bool only_spaces = false;  ///< Nothing but a single space parts the word from the rest.
};

/// Which cells hold what, according to a header.
struct Columns {
  std::size_t word = 0;
  std::size_t pronunciation = 1;
  bool is_respelling = false;
};

/// The end of the quoted cell that begins the text, or npos. CMUdict has words such as "QUOTE, never closed.
std::size_t closing_quote(Text text) {
  if (!text.starts_with('"')) return kNone;
  std::size_t i = text.find('"', 1);
  while (i != kNone && at(text, i + 1) == '"') i = text.find('"', i + 2);
  return i;
}

std::vector<std::u32string> split_cells(Text line, char32_t separator) {
  std::vector<std::u32string> cells;
  for (bool more = true; more;) {
    while (line.starts_with(' ')) line.remove_prefix(1);
    const std::size_t quote = closing_quote(line);
    const std::size_t end = line.find(separator, quote == kNone ? 0 : quote);
    const Text cell = trim_spaces(line.substr(0, end));
    cells.emplace_back();
    if (quote == kNone || quote + 1 != cell.size()) {
      cells.back() = cell;
    } else {
      for (std::size_t i = 1; i < quote; i += cell[i] == '"' ? 2 : 1) cells.back() += cell[i];
    }
    cells.back() = trim_spaces(tidy_spacing(cells.back()));
    more = end != kNone;
    line.remove_prefix(more ? end + 1 : 0);
  }
  return cells;
}

Row split_row(Text line) {
  const auto in_two = [&](std::size_t place, std::size_t width) {
    return std::vector{split_cells(line.substr(0, place), '\n')[0],
                       split_cells(line.substr(place + width), '\n')[0]};
  };
  if (const std::size_t arrow = line.find(U"->"); arrow != kNone) {
    return {.cells = in_two(arrow, 2), .is_respelling = true};
  }
  const std::size_t quote = closing_quote(line);
  const std::size_t start = quote == kNone ? 1 : quote;
  const std::size_t gap = line.find(U"  ", start);
  const std::size_t past_gap = gap == kNone ? line.size() - 1 : line.find_first_not_of(' ', gap);
  for (std::size_t i = start; i <= past_gap && i < line.size(); ++i) {
    const bool in_a_number = is_digit(line[i - 1]) && is_digit(at(line, i + 1));
    if (is_any_of(line[i], U"|;,=") && !in_a_number) return {.cells = split_cells(line, line[i])};
  }
  if (gap != kNone) return {.cells = in_two(gap, 1)};
  const std::size_t space = std::min(line.find(' ', start), line.size());
  return {.cells = in_two(space, 0), .only_spaces = true};
}

std::vector<Row> split_rows(std::string_view text) {
  std::vector<Row> rows;
  long number = 0;
  for (const std::string_view utf8 : split(text, '\n')) {
    ++number;
    std::u32string whole = to_utf32(utf8);
    std::ranges::replace_if(whole, [](char32_t c) { return is_space(c) && c != '\t'; }, U' ');
    const Text uncommented = Text(whole).substr(0, whole.find(U" # "));
    const Text line = trim_spaces(uncommented);
    const bool is_blank = line.find_first_not_of(U" \t|;,\"") == kNone;
    if (is_blank || line.starts_with('#') || line.starts_with(U";;;") || line.starts_with(U"sep=")) continue;
    // Between cells, a tab at the start marks an empty first cell; otherwise it only indents.
    const bool has_tabs = line.find('\t') != kNone && line.find(U"->") == kNone;
    rows.push_back(has_tabs ? Row{.cells = split_cells(uncommented, '\t')} : split_row(line));
    rows.back().line = number;
  }
  return rows;
}

std::optional<Columns> columns_named_by(const Row& row) {
  const auto column = [&](std::initializer_list<Text> names) {
    const auto is_named = [&](Text cell) { return std::ranges::find(names, lowercase(cell)) != names.end(); };
    return static_cast<std::size_t>(std::ranges::find_if(row.cells, is_named) - row.cells.begin());
  };
  const std::size_t word =
      column({U"word", U"words", U"term", U"grapheme", U"graphemes", U"spelling", U"text"});
  const std::size_t phones =
      column({U"phones", U"phonemes", U"phoneme", U"pronunciation", U"ipa", U"arpabet", U"transcription"});
  const std::size_t respelling = column({U"respelling", U"alias"});
  const std::size_t none = row.cells.size();
  if (row.is_respelling || word == none || std::min(phones, respelling) == none) return std::nullopt;
  return Columns{word, phones != none ? phones : respelling, phones == none};
}

/// Without a header, every cell after the word, but for the probabilities of Kaldi and MFA.
std::u32string joined_pronunciation(const Row& row) {
  std::u32string joined;
  for (std::size_t i = 1; i < row.cells.size(); ++i) {
    if (!row.cells[i].empty()) joined += (joined.empty() ? U"" : U" ") + row.cells[i];
  }
  Text rest = joined;
  for (std::size_t end = 0; !row.is_respelling; rest.remove_prefix(end + 1)) {
    end = rest.find_first_not_of(U"0123456789.");
    if (at(rest, end) != ' ' || end < 3 || rest[1] != '.') break;
  }
  return std::u32string(rest);
}

/// "/ɹɛd/, /ɹid/", "[ɹɛd]" and "{R EH1 D}" give what is inside the first pair.
Text without_brackets(Text phones) {
  const std::size_t kind = Text(U"/[{").find(at(phones, 0));
  const std::size_t close = kind == kNone ? kNone : phones.find(U"/]}"[kind], 1);
  if (close == kNone || (close + 1 < phones.size() && phones[close + 1] != ',')) return phones;
  return trim_spaces(phones.substr(1, close - 1));
}

/// CMUdict writes a word's second pronunciation as WORD(2).
Text without_variant_number(Text word) {
  const std::size_t open = word.find_last_not_of(U"0123456789", word.size() - 2);
  const bool numbered =
      word.ends_with(')') && open != kNone && open > 0 && open + 2 < word.size() && word[open] == '(';
  return numbered ? trim_spaces(word.substr(0, open)) : word;
}

bool has_an_ordinary_word(Text text) {
  int run = 0;
  return std::ranges::any_of(text,
                             [&](char32_t c) { return (run = c >= 'a' && c <= 'z' ? run + 1 : 0) >= 5; });
}

}  // namespace

std::vector<LexiconEntry> parse_lexicon(std::string_view text, const std::filesystem::path& file) {
  std::vector<Row> rows = split_rows(text);

  // What stands above a header is a title.
  constexpr std::size_t kMaxTitleRows = 5;
  std::optional<Columns> columns;
  for (std::size_t i = 0; i < rows.size() && i <= kMaxTitleRows && !columns; ++i) {
    columns = columns_named_by(rows[i]);
    if (columns) rows.erase(rows.begin(), rows.begin() + static_cast<std::ptrdiff_t>(i) + 1);
  }
  const bool has_separators = 2 * std::ranges::count(rows, false, &Row::only_spaces) >= std::ssize(rows);

  std::vector<LexiconEntry> entries;
  std::set<std::string> seen;
  for (Row& row : rows) {
    const auto refuse = [&](const std::string& message) { throw io::InputError(file, row.line, message); };
    if (columns_named_by(row)) continue;  // The header again, where two files were joined.
    const bool by_header = columns && !row.is_respelling;
    if (by_header)
      row.cells.resize(std::max({row.cells.size(), columns->word + 1, columns->pronunciation + 1}));
    if (!by_header && row.cells.size() > 2) std::erase(row.cells, U"");
    if (row.cells.empty()) continue;
    const bool is_respelling = by_header ? columns->is_respelling : row.is_respelling;
    const std::u32string written = tidy(row.cells[by_header ? columns->word : 0]);
    const std::u32string spoken = by_header ? row.cells[columns->pronunciation] : joined_pronunciation(row);
    const Text word = without_variant_number(trim_spaces(written));
    const std::u32string pronunciation(is_respelling ? trim_spaces(tidy(spoken)) : without_brackets(spoken));

    if (word.size() > kMaxLexiconWordLength || pronunciation.size() > kMaxPronunciationLength) {
      refuse(fmt::format("a word may have {} characters and a pronunciation {}; write one entry on each line",
                         kMaxLexiconWordLength, kMaxPronunciationLength));
    }
    if (word.empty()) refuse("a pronunciation has no word before it");
    if (pronunciation.empty()) {
      refuse(
          fmt::format("\"{}\" has no pronunciation; add one after a tab, or begin the line with # to skip it",
                      to_utf8(word)));
    }
    if (row.only_spaces && has_separators && has_an_ordinary_word(pronunciation)) {
      refuse(
          fmt::format("\"{}\" does not look like phones; begin a title with #, write a respelling as "
                      "word -> respelling, or put a tab before the phones",
                      to_utf8(pronunciation)));
    }
    LexiconEntry entry{to_utf8(word), to_utf8(pronunciation), is_respelling};
    if (seen.insert(entry.word).second) entries.push_back(std::move(entry));
  }
  return entries;
}

}  // namespace tacodca::text
