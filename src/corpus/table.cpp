#include "corpus/table.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>

#include "corpus/files.h"
#include "corpus/manifest.h"
#include "corpus/string_tools.h"
#include "io/error.h"

namespace tacodca::corpus {
namespace {

constexpr std::string_view kSeparators = "|\t;,: ";  // A tie goes to the earlier one.
constexpr std::size_t kNone = std::string_view::npos;
constexpr int kMaxLinesPerCell = 16;

bool is_comment(std::string_view line, char separator) {
  if (line.starts_with("```")) return true;  // Left by copying from a web page.
  if (line.starts_with('#')) return line.starts_with("# ") || line.find(separator) == kNone;
  return line.starts_with(';') && separator != ';';
}

/// Whether the line's bars are inside a cell: a tab, or a comma after a file name, has ended the first.
bool has_bars_in_a_cell(std::string_view line, std::size_t word_end) {
  const std::size_t bar = line.find('|');
  const std::size_t tab = line.find('\t');
  if (word_end == 0) return false;
  if (tab < bar) return line.find_first_of(",;") > tab && !trim(line.substr(tab, bar - tab)).empty();
  if (tab != kNone && has_audio_extension(line)) return line.rfind('|') < tab;
  return word_end < bar && (line[word_end] == ',' || line[word_end] == ';') &&
         (has_audio_extension(line.substr(0, word_end)) || line[word_end + 1] == '"');
}

/// Whether a colon with no space after it ends an id, and is not part of a path, a time or the id itself.
bool colon_ends_id(std::string_view after) {
  const std::string_view word = after.substr(0, after.find_first_of(kSeparators));
  return !word.empty() && after.find('\t') == kNone && word.find_first_of("/\\_0123456789") == kNone &&
         !has_audio_extension(word);
}

/// The separator that one line suggests. What follows the first word counts most: commas later on are prose.
char suggested_separator(std::string_view line) {
  const std::size_t after_quotes =
      line.starts_with('"') ? std::min(line.find('"', 1), line.size() - 1) + 1 : 0;
  const std::size_t word_end = line.find_first_of(kSeparators, after_quotes);
  const std::size_t next = line.find_first_not_of(' ', word_end);
  const char first = next == kNone ? ' ' : line[next];
  if (line.find('|') != kNone && (after_quotes == 0 || next == kNone) && !has_bars_in_a_cell(line, word_end))
    return '|';
  if (first == '|' || first == ';' || first == ',') return first;
  if (first == ':' &&
      (line.find_first_of(" \t", next) == next + 1 || (next > 0 && colon_ends_id(line.substr(next + 1)))))
    return ':';
  if (line.find('\t') != kNone) return '\t';
  // The first cell has spaces in it.
  for (std::size_t at = 0; (at = line.find_first_of(";,", at)) != kNone; ++at) {
    if (line[at - (at > 0 ? 1 : 0)] == ' ' || (at + 1 < line.size() && line[at + 1] != ' ')) return line[at];
  }
  return ' ';
}

char find_separator(const std::vector<Line>& lines) {
  std::array<std::size_t, kSeparators.size()> votes{};
  for (const Line& line : lines) {
    const bool blank_cells = line.text.find_first_not_of("|\t;,\" ") == kNone;
    if (blank_cells || line.text.starts_with("# ") || line.text.starts_with("; ")) continue;
    const char separator = suggested_separator(line.text);
    // Titles and notes look like "id text" or "id: text", so those need a large majority.
    votes[kSeparators.find(separator)] += separator == ' ' ? 1 : separator == ':' ? 2 : 8;
  }
  return kSeparators[std::ranges::max_element(votes) - votes.begin()];
}

struct QuotedCell {
  std::string value;
  std::size_t end = 0;  ///< The place of the separator or line end that follows.
  int line_breaks = 0;
};

/// The cell at `start`, if it is quoted as CSV demands: inner quotes doubled and nothing after the last.
std::optional<QuotedCell> read_quoted(std::string_view text, std::size_t start, char separator) {
  const std::string_view padding = separator == '\t' ? " " : " \t";
  std::size_t at = text.find_first_not_of(padding, start);
  if (at == kNone || text[at] != '"') return std::nullopt;
  QuotedCell cell;
  for (++at; at < text.size() && at - start <= kMaxRowBytes; ++at) {
    if (text[at] == '\n' && ++cell.line_breaks >= kMaxLinesPerCell) break;
    if (text[at] == '"' && text.substr(++at, 1) != "\"") {
      cell.end = std::min(text.find_first_not_of(padding, at), text.size());
      if (cell.end == text.size() || text[cell.end] == separator || text[cell.end] == '\n') return cell;
      break;
    }
    cell.value += text[at];
  }
  return std::nullopt;
}

/// LJSpeech and Common Voice leave quotes bare, even at the start of a cell; pandas and Excel escape them.
/// The file as a whole shows which: a cell that needed its quotes is for, a quote that CSV forbids is
/// against.
bool uses_csv_quoting(std::string_view text, const std::vector<Line>& lines, char separator) {
  if (separator == ',' || separator == ';') return true;
  if (separator != '|' && separator != '\t') return false;
  const std::array<char, 2> stops = {'\n', separator};
  long evidence = 0;
  bool every_row_quotes = lines.size() > 1;
  std::size_t at = 0;
  for (const Line& line : lines) {
    const std::size_t line_start = line.text.data() - text.data();
    if (line_start < at) continue;
    bool any_quoted = false;
    for (std::size_t start = line_start;; start = at + 1) {
      at = std::min(text.find_first_of(stops.data(), start, stops.size()), text.size());
      const auto cell = read_quoted(text, start, separator);
      // A quotation that opens in one row and closes in the next is no cell.
      if (cell && (cell->line_breaks == 0 || cell->value.find(separator) == kNone)) {
        any_quoted = true;
        if (start == line_start || cell->end != at || cell->value.find('"') != kNone) ++evidence;
        at = cell->end;
      } else if (text.substr(start, at - start).find('"') != kNone) {
        --evidence;
      }
      if (at == text.size() || text[at] == '\n') break;
    }
    every_row_quotes = every_row_quotes && any_quoted;
  }
  return evidence > 0 || (evidence == 0 && every_row_quotes);
}

/// Reads the record at `at`, and leaves `at` on its line end.
Record read_record(std::string_view text, std::size_t& at, long line, char separator, bool quoting) {
  Record record{line, line, {}};
  const std::size_t start = at;
  const std::array<char, 2> stops = {'\n', separator};
  for (;; ++at) {
    if (auto cell = quoting ? read_quoted(text, at, separator) : std::nullopt) {
      record.cells.push_back(std::move(cell->value));
      record.last_line += cell->line_breaks;
      at = cell->end;
    } else {
      const std::size_t end = std::min(text.find_first_of(stops.data(), at, stops.size()), text.size());
      record.cells.emplace_back(text.substr(at, end - at));
      at = end;
    }
    if (at - start > kMaxRowBytes || record.cells.size() > kMaxColumns) {
      at = std::min(text.find('\n', at), text.size());
      record.cells.clear();
      return record;
    }
    if (at == text.size() || text[at] == '\n') return record;
  }
}

Record cut_once(const Line& line, char separator) {
  Record record{line.number, line.number, {}};
  if (line.text.size() > kMaxRowBytes) return record;
  const std::size_t cut = line.text.find(separator);
  record.cells.emplace_back(line.text.substr(0, cut));
  if (cut != kNone) record.cells.emplace_back(line.text.substr(cut + 1));
  return record;
}

/// A spreadsheet that opens a file of bars as one column saves whole rows in quotes.
void unwrap_quoted_row(Record& record) {
  if (record.cells.size() != 1 || record.line != record.last_line) return;
  const std::string row = std::move(record.cells[0]);
  std::size_t at = 0;
  record = read_record(row, at, record.line, '|', false);
}

std::optional<char> declared_separator(std::string_view line) {
  if (line.starts_with('"')) line.remove_prefix(1);
  if (folded(line.substr(0, 4)) != "sep=") return std::nullopt;
  if (line.size() == 4) return '\t';  // Trimming took it.
  return line[4];
}

}  // namespace

std::string_view Record::cell(int column) const {
  if (column < 0 || column >= static_cast<int>(cells.size())) return {};
  return trim(cells[column]);
}

int Record::width() const {
  int count = static_cast<int>(cells.size());
  while (count > 0 && cell(count - 1).empty()) --count;
  return count;
}

void Record::join_cells_from(int column, char separator) {
  const int filled = width();
  if (filled <= column + 1) return;
  for (int next = column + 1; next < filled; ++next) (cells[column] += separator) += cells[next];
  cells.resize(column + 1);
}

void Record::split_off_words(int count) {
  if (cells.size() < 2) return;
  const std::string last = std::move(cells.back());
  cells.pop_back();
  std::string_view rest = last;
  for (; count > 0; --count) cells.emplace_back(take_word(rest));
  cells.emplace_back(rest);
}

Table split_table(std::string_view text, const std::filesystem::path& name_for_errors,
                  std::optional<char> separator) {
  if (static_cast<std::size_t>(std::ranges::count(text, '\n')) > kMaxRows) {
    throw io::InputError(name_for_errors, fmt::format("more than {} lines, which is the limit", kMaxRows));
  }
  std::vector<Line> lines = filled_lines(text);
  const std::optional<char> declared = lines.empty() ? std::nullopt : declared_separator(lines[0].text);
  if (declared) lines.erase(lines.begin());

  Table table;
  table.separator = declared ? *declared : separator ? *separator : find_separator(lines);
  std::erase_if(lines, [&](const Line& line) { return is_comment(line.text, table.separator); });
  const bool quoting = uses_csv_quoting(text, lines, table.separator);

  long last_line = 0;
  for (const Line& line : lines) {
    if (line.number <= last_line) continue;
    Record record;
    if (table.separator == ':' || table.separator == ' ') {
      record = cut_once(line, table.separator);
    } else {
      // From the line's true start: trimming may have taken tabs that end empty cells.
      std::size_t at = text.rfind('\n', line.text.data() - text.data()) + 1;
      record = read_record(text, at, line.number, table.separator, quoting);
      if (quoting && table.separator == '|') unwrap_quoted_row(record);
    }
    last_line = record.last_line;
    if (record.cells.empty() || record.width() > 0) table.records.push_back(std::move(record));
  }
  return table;
}

}  // namespace tacodca::corpus
