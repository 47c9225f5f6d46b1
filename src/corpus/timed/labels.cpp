#include <algorithm>

#include "corpus/columns.h"
#include "corpus/string_tools.h"
#include "corpus/table.h"
#include "corpus/timed/timed_text.h"
#include "corpus/times.h"

namespace tacodca::corpus {
namespace {

constexpr std::size_t kSampledLabelBytes = 1 << 14;

/// Split at spaces, a label is two words and the rest.
Table label_table(std::string_view text, const std::filesystem::path& file, char separator) {
  Table table = split_table(text, file, separator);
  // Audacity writes a label's frequencies on a line of their own.
  std::erase_if(table.records, [](const Record& record) { return record.cell(0).starts_with('\\'); });
  if (table.separator == ' ') {
    for (Record& record : table.records) record.split_off_words(1);
  }
  return table;
}

/// Whole numbers may as well be ids, or the first words of a transcript.
bool begins_with_times(const Record& record) {
  const auto is_time = [](std::string_view cell) {
    return cell.find_first_of(".,:") != std::string_view::npos && parse_time(cell) &&
           text::is_digit(cell.back());
  };
  return parse_time(record.cell(0)) && parse_time(record.cell(0)) <= parse_time(record.cell(1)) &&
         (is_time(record.cell(0)) || is_time(record.cell(1)));
}

/// Nothing for a header that names the audio too: that is a table of clips.
std::optional<Columns> label_columns(const Record& header) {
  if (titled_columns(header.cells, false)) return std::nullopt;
  std::vector<std::string> titles = header.cells;
  std::ranges::replace_if(
      titles, [](const std::string& title) { return key_name(title) == "label"; }, "text");
  titles.emplace_back("file");
  const std::optional<Columns> columns = titled_columns(titles, false);
  return columns && columns->start >= 0 ? columns : std::nullopt;
}

bool holds_labels(const std::vector<Record>& records) {
  return std::ranges::count_if(records, begins_with_times) * 2 > std::ssize(records) ||
         std::ranges::any_of(records, [](const Record& record) { return label_columns(record).has_value(); });
}

}  // namespace

std::optional<Manifest> parse_labels(std::string_view text, const std::filesystem::path& file) {
  constexpr std::string_view kLabelSeparators = "\t|;, ";
  const auto separator = std::ranges::find_if(kLabelSeparators, [&](char tried) {
    // One line of prose may begin with two numbers.
    if (tried != '\t' && trim(text).find('\n') == std::string_view::npos) return false;
    const std::string_view start = text.substr(0, kSampledLabelBytes);
    return start.find(tried) != std::string_view::npos &&
           holds_labels(label_table(start, file, tried).records);
  });
  if (separator == kLabelSeparators.end()) return std::nullopt;
  Table table = label_table(text, file, *separator);

  Manifest manifest{.layout = "labels", .details = "start, end and text"};
  Columns columns{.text = 2, .start = 0, .end = 1, .count = 4};
  // Whisper writes this header, and milliseconds.
  const bool is_whispers =
      trim(text).starts_with("start\tend\ttext") && std::ranges::none_of(table.records, begins_with_times);
  std::vector<Row> points;
  for (Record& record : table.records) {
    Row row{file, record.line};
    if (const std::optional<Columns> titled = label_columns(record)) {
      columns = *titled;
      if (is_whispers) columns.units_per_second = 1000;
      continue;
    }
    if (manifest.rows.empty() &&
        std::ranges::none_of(record.cells, [](auto& cell) { return parse_time(cell).has_value(); })) {
      continue;  // A title.
    }
    if (columns.text + 2 == columns.count) record.join_cells_from(columns.text, table.separator);
    row.text = record.cell(columns.text);
    row.speaker = record.cell(columns.speaker);
    read_time_cells(record, columns, row);
    if (const auto start = parse_time(record.cell(columns.start));
        start && start == parse_time(record.cell(columns.end))) {
      points.push_back(row);
      points.back().start_seconds = *start / columns.units_per_second;
    }
    manifest.rows.push_back(std::move(row));
  }
  // Where every label is a point, each lasts until the next.
  if (points.size() == manifest.rows.size()) {
    std::ranges::stable_sort(points, {}, &Row::start_seconds);
    for (std::size_t index = 1; index < points.size(); ++index)
      points[index - 1].end_seconds = points[index].start_seconds;
    manifest.rows = std::move(points);
  }
  reject_bad_times(manifest);
  for (const Row& row : manifest.rows) {
    if (row.text.empty() && row.end_seconds > 0) manifest.reject(row, "no_text", "the label has no text");
  }
  return manifest;
}

}  // namespace tacodca::corpus
