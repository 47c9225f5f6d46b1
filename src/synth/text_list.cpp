#include "synth/text_list.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "io/error.h"
#include "text/unicode.h"

namespace tacodca::synth {
namespace {

constexpr std::size_t kMaxIdBytes = 200;

/// The one that follows an id in most lines; 0 for none. A tab also stands in prose, so it counts only after
/// a single word.
char delimiter_of(std::span<const std::string_view> lines) {
  const auto written = std::ranges::count_if(lines, [](auto line) { return !text::trim(line).empty(); });
  const auto has_bar = [](std::string_view line) { return line.find('|') != std::string_view::npos; };
  const auto has_tab = [](std::string_view line) {
    const std::size_t tab = text::trim(line).find('\t');
    return tab != std::string_view::npos && tab < text::trim(line).find(' ');
  };
  if (2 * std::ranges::count_if(lines, has_bar) > written) return '|';
  return 2 * std::ranges::count_if(lines, has_tab) > written ? '\t' : '\0';
}

/// A list may name a clip by its path, as "wavs/take_1.wav".
std::string id_of(std::string_view column) {
  std::string_view id = column.substr(column.find_last_of("/\\") + 1);
  for (const std::string_view extension : {".wav", ".flac", ".mp3", ".ogg", ".opus", ".m4a"}) {
    if (text::lowercase(id).ends_with(extension)) id.remove_suffix(extension.size());
  }
  return std::string(id);
}

bool is_number(std::string_view column) {
  return column.find_first_not_of("0123456789") == std::string_view::npos;
}

/// The columns are `id|text`, `id|text|normalised text`, `id|speaker|text` or `id|text|speaker`.
ListedText row_of(std::vector<std::string_view> columns, std::span<const std::string> speakers) {
  for (std::string_view& column : columns) column = text::trim(column);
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
