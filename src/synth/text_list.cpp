#include "synth/text_list.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "io/error.h"
#include "text/unicode.h"

namespace tacodca::synth {
namespace {

constexpr std::size_t kMaxIdBytes = 200;

/// Whether `test` holds for over half of the lines that are not blank.
bool most_lines(std::span<const std::string_view> lines, bool (*test)(std::string_view)) {
  const auto written = std::ranges::count_if(lines, [](auto line) { return !text::trim(line).empty(); });
  return 2 * std::ranges::count_if(lines, test) > written;
}

/// The one that follows an id in most lines; 0 for none. A tab also stands in prose, so it counts only after
/// a single word.
char delimiter_of(std::span<const std::string_view> lines) {
  const auto has_bar = [](std::string_view line) { return line.find('|') != std::string_view::npos; };
  const auto has_tab = [](std::string_view line) {
    const std::size_t tab = text::trim(line).find('\t');
    return tab != std::string_view::npos && tab < text::trim(line).find(' ');
  };
  if (most_lines(lines, has_bar)) return '|';
  return most_lines(lines, has_tab) ? '\t' : '\0';
}

/// Refuses a table with commas or semicolons. Its text holds those marks too, and its ids would be read
/// aloud.
void refuse_other_tables(std::span<const std::string_view> lines, const std::string& name) {
  const auto is_row = [](std::string_view line) {
    const std::size_t mark = line.find_first_of(",; ");
    return mark < line.size() - 1 && line[mark] != ' ' && line.find_first_of("0123456789") < mark &&
           line[mark + 1] != ' ' && !text::is_digit(line[mark + 1]);
  };
  if (most_lines(lines, is_row))
    throw io::InputError(name,
                         "this looks like a table of ids and texts; save it with a | or a tab between them");
}

/// A list may name a clip by its path, as "wavs/take_1.wav".
std::string id_of(std::string_view column) {
  std::string_view id = column.substr(column.find_last_of("/\\") + 1);
  for (const std::string_view extension : {".wav", ".flac", ".mp3", ".ogg", ".opus", ".m4a"}) {
    if (text::lowercase(id).ends_with(extension)) id.remove_suffix(extension.size());
  }
  return std::string(id);
}

std::ptrdiff_t words_in(std::string_view column) { return 1 + std::ranges::count(text::trim(column), ' '); }

bool is_number(std::string_view column) {
  return column.find_first_not_of("0123456789") == std::string_view::npos;
}

/// The columns are `id|text`, `id|text|normalised text`, `id|speaker|text` or `id|text|speaker`.
ListedText row_of(std::vector<std::string_view> columns, std::span<const std::string> speakers) {
  const bool is_quoted = text::trim(columns[0]).starts_with('"');  // A spreadsheet may quote every cell.
  for (std::string_view& column : columns) {
    column = text::trim(column);
    if (is_quoted && column.size() > 1 && column.starts_with('"') && column.ends_with('"'))
      column = column.substr(1, column.size() - 2);
  }
  ListedText row{id_of(columns[0])};
  for (const std::string_view column : std::span(columns).subspan(1)) {
    if (columns.size() > 2 && row.speaker.empty() && std::ranges::count(speakers, column) > 0) {
      row.speaker = column;
    } else if (row.text.empty() || !is_number(column)) {
      row.text = column;
    }
  }
  return row;
}

}  // namespace

std::vector<ListedText> parse_text_list(std::string_view lines, const std::string& name,
                                        std::span<const std::string> speakers) {
  const std::vector<std::string_view> all = text::split(lines, '\n');
  const char delimiter = delimiter_of(all);
  if (delimiter == '\0') refuse_other_tables(all, name);
  std::vector<ListedText> rows;
  std::map<std::string, long> line_of_id;
  for (const std::string_view line : all) {
    ListedText& row = rows.emplace_back(ListedText{.text = line});
    if (delimiter == '\0' || text::trim(line).empty()) continue;
    const long number = std::ssize(rows);
    const std::vector<std::string_view> columns = text::split(line, delimiter);
    if (columns.size() < 2 || columns.size() > 3) {
      throw io::InputError(
          name, number,
          fmt::format("has {} column{}, in a list of id{}text; give it two or three", columns.size(),
                      columns.size() > 1 ? "s" : "", delimiter == '|' ? "|" : ", a tab and "));
    }
    row = row_of(columns, speakers);
    if (number == 1 && text::lowercase(row.id) == "id") {  // A heading.
      row = {};
      continue;
    }
    // Normalising adds words, so a column with far fewer than another is not the text.
    const auto is_wordier = [&](std::string_view column) {
      // An id may be a path with many spaces, so it counts only if it ends as a sentence does.
      const bool is_id = column.data() == columns[0].data() &&
                         text::trim(column).find_last_of(".?!") + 1 != text::trim(column).size();
      return !is_id && words_in(column) > 2 * words_in(row.text) + 1;
    };
    if (const auto other = std::ranges::find_if(columns, is_wordier);
        !row.text.empty() && other != columns.end()) {
      throw io::InputError(
          name, number,
          fmt::format(R"("{}" would be spoken, but column {} looks like the text; give an id, the )"
                      "text, and at most its normalised form or one of this voice's speakers",
                      row.text, other - columns.begin() + 1));
    }
    const auto is_control = [](unsigned char c) { return c < ' '; };
    if (row.id.empty() || row.id[0] == '.' || row.id.size() > kMaxIdBytes ||
        std::ranges::any_of(row.id, is_control)) {
      throw io::InputError(
          name, number,
          fmt::format("its id cannot name a file; give one of 1 to {} bytes that does not begin with a dot",
                      kMaxIdBytes));
    }
    if (const auto [other, is_new] = line_of_id.emplace(row.id, number); !is_new) {
      throw io::InputError(name, number,
                           fmt::format(R"(line {} has the id "{}" too; rename one)", other->second, row.id));
    }
  }
  return rows;
}

}  // namespace tacodca::synth
