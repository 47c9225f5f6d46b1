#include "corpus/metadata.h"

#include <fmt/format.h>

#include <algorithm>

#include "corpus/columns.h"
#include "corpus/files.h"
#include "corpus/string_tools.h"
#include "corpus/table.h"
#include "corpus/times.h"
#include "io/error.h"

namespace tacodca::corpus {
namespace {

constexpr std::size_t kMaxTitleRows = 30;

std::string separator_name(char separator) {
  switch (separator) {
    case '|':
      return "bars";
    case '\t':
      return "tabs";
    case ';':
      return "semicolons";
    case ',':
      return "commas";
    case ':':
      return "a colon";
    case ' ':
      return "a space";
    default:
      return excerpt({&separator, 1});
  }
}

/// Whether a row above the data is a heading or a note: one cell that could not be a clip's name.
bool is_title(const Record& record, char separator) {
  if (record.width() == 0) return false;
  const std::string_view first = record.cell(0);
  if (has_audio_extension(first) || first.find(' ') == std::string_view::npos) return false;
  // Prose that the table's commas happened to cut.
  const bool cut_prose = separator == ',' && record.width() == 2 && record.cells[1].starts_with(' ') &&
                         !first.empty() && record.cells[0].back() != ' ';
  return record.width() == 1 || cut_prose;
}

/// In "a1,Well, then" only the first comma ends a cell: the others have a space after them.
bool has_unquoted_prose(std::span<const Record> records) {
  std::size_t prose = 0;
  std::size_t other = 0;
  for (const Record& record : records) {
    if (record.width() < 3) continue;
    ++(!record.cells[1].starts_with(' ') && record.cells[2].starts_with(' ') ? prose : other);
  }
  return prose > other;
}

/// "talk.wav 1.50 3.25 Hello there": rows of one space-separated recording, with times before the text.
bool has_spaced_times(std::span<const Record> records) {
  const auto count = std::ranges::count_if(records, [](const Record& record) {
    std::string_view rest = record.cell(1);
    const std::string_view start = take_word(rest);
    const std::string_view end = take_word(rest);
    return end.find_first_of(".:") < end.size() - 1 && parse_time(start) &&
           parse_time(start) < parse_time(end);
  });
  return count * 2 > std::ssize(records);
}

std::string layout_name(const Columns& columns, const Record* header, const Record* first_row) {
  if (columns.start >= 0) return "table";
  if (header != nullptr) {
    if (key_name(header->cell(columns.speaker)) == "clientid") return "Common Voice";
    return key_name(header->cell(columns.audio)) == "audiofile" ? "Coqui" : "table";
  }
  const std::string_view name = first_row != nullptr ? first_row->cell(columns.audio) : "";
  const bool is_path = has_audio_extension(name) && name.find_first_of("/\\") != std::string_view::npos;
  if (is_path) return columns.speaker == 1 ? "VITS file list" : "NVIDIA file list";
  if (columns.normalized < 0 && columns.count > 2) return columns.speaker == 2 ? "table" : "Piper";
  return "LJSpeech";
}

void add_record(Record& record, const Columns& columns, char separator, Row row, Manifest& manifest) {
  if (record.cells.empty()) {
    manifest.reject(row, "too_long",
                    fmt::format("the row has more than {} bytes or {} columns, which are the limits",
                                kMaxRowBytes, kMaxColumns));
    return;
  }
  const bool separator_is_prose = separator == ',' || separator == ';';
  if (separator_is_prose && columns.text == columns.count - 1)
    record.join_cells_from(columns.text, separator);
  row.audio_name = record.cell(columns.audio);
  if (record.width() > columns.count) {
    manifest.reject(row, "bad_row",
                    fmt::format("{} has {} columns where the table has {}; remove the stray '{}' or put its "
                                "cell in quotes",
                                excerpt(row.audio_name), record.width(), columns.count, separator));
    return;
  }
  if (record.last_line > record.line) {
    manifest.problems.push_back(
        warning(row, "line_break",
                fmt::format("a quoted cell runs on to line {}; if those are separate rows, close the quote",
                            record.last_line)));
  }
  const std::string_view normalized = record.cell(columns.normalized);
  row.text = normalized.empty() ? record.cell(columns.text) : normalized;
  row.speaker = record.cell(columns.speaker);
  read_time_cells(record, columns, row);
  manifest.add(std::move(row));
}

bool is_festvox_row(std::string_view line) {
  return line.starts_with('(') && line.ends_with(')') && std::ranges::count(line, '"') >= 2;
}

}  // namespace

Manifest parse_table(std::string_view text, const std::filesystem::path& file,
                     const MetadataOptions& options) {
  Table table = split_table(text, file);
  std::span<Record> records = table.records;
  Manifest manifest;
  if (table.separator == ' ' && has_spaced_times(records)) {
    for (Record& record : records) record.split_off_words(2);
  }

  const Record* header = nullptr;
  std::optional<Columns> columns;
  for (std::size_t index = 0; index < std::min(records.size(), kMaxTitleRows) && !columns; ++index) {
    columns = titled_columns(records[index].cells, options.phones);
    if (columns) header = &records[index];
  }
  std::size_t titles = header != nullptr ? header - records.data() : 0;
  if (header == nullptr) {
    while (titles + 1 < records.size() && titles < kMaxTitleRows &&
           is_title(records[titles], table.separator)) {
      ++titles;
    }
    // Rows that all look like titles are rows.
    if (titles > 0 && is_title(records[titles], table.separator)) titles = 0;
  }
  for (const Record& title : records.first(titles)) {
    manifest.problems.push_back(
        warning({file, title.line}, "title", fmt::format("{} is taken as a title", excerpt(title.cell(0)))));
  }
  records = records.subspan(titles + (header != nullptr ? 1 : 0));

  if (header == nullptr && !records.empty() && is_unknown_header(records[0])) {
    if (options.columns.empty()) {
      throw io::InputError(
          file, records[0].line,
          R"(the header has no "text" column; rename one, or name them all in data.columns, as in ["id", "text"])");
    }
    header = records.data();
    records = records.subspan(1);
  }
  if (!options.columns.empty()) columns = named_columns(options.columns);
  if (!columns) {
    if ((table.separator == ',' || table.separator == ';') && has_unquoted_prose(records)) {
      for (Record& record : records) record.join_cells_from(1, table.separator);
    }
    columns = infer_columns(records, file);
  }

  manifest.layout = layout_name(*columns, header, records.empty() ? nullptr : &records[0]);
  manifest.details =
      fmt::format("columns {} separated by {}", columns->describe(), separator_name(table.separator));
  if (columns->unexplained >= 0) {
    manifest.problems.push_back(warning(
        {file}, "ignored_column",
        fmt::format(
            R"(the numbers in column {} are ignored; if they are speakers, call it "speaker" in data.columns = {})",
            columns->unexplained + 1, columns->describe())));
  }
  for (Record& record : records) {
    // Files joined end to end repeat their header.
    if (header != nullptr && record.cell(columns->audio) == header->cell(columns->audio) &&
        record.cell(columns->text) == header->cell(columns->text)) {
      continue;
    }
    add_record(record, *columns, table.separator, {file, record.line}, manifest);
  }
  manifest.has_time_columns = columns->start >= 0;
  settle_times(manifest);
  return manifest;
}

Manifest parse_festvox(std::string_view text, const std::filesystem::path& file) {
  Manifest manifest{.layout = "Festvox"};
  for (const Line& line : filled_lines(text)) {
    if (line.text.starts_with(';') || line.text.starts_with('#')) continue;
    Row row{file, line.number};
    if (!is_festvox_row(line.text)) {
      manifest.reject(row, "bad_row", fmt::format("expected ( id \"text\" ), not {}", excerpt(line.text)));
      continue;
    }
    const std::size_t open = line.text.find('"');
    const std::size_t close = line.text.rfind('"');
    row.audio_name = trim(line.text.substr(1, open - 1));
    for (std::size_t at = open + 1; at < close; ++at) {
      if (line.text[at] == '\\' && at + 1 < close) ++at;
      row.text += line.text[at];
    }
    manifest.add(std::move(row));
  }
  return manifest;
}

Manifest parse_metadata(std::string_view text, const std::filesystem::path& file,
                        const MetadataOptions& options) {
  std::vector<Line> lines = filled_lines(text.substr(0, kMaxRowBytes));
  lines.resize(std::min(lines.size(), kMaxTitleRows));
  std::size_t objects = 0;
  std::size_t prompts = 0;
  for (const Line& line : lines) {
    objects += line.text.starts_with('{') && line.text.ends_with('}');
    prompts += is_festvox_row(line.text);
  }
  std::string_view start = trim(text);
  if (start.starts_with('[')) start = trim(start.substr(1));
  if (start.starts_with('{') || objects * 3 > lines.size()) return parse_json_manifest(text, file, options);
  if (prompts * 3 > lines.size()) return parse_festvox(text, file);
  return parse_table(text, file, options);
}

}  // namespace tacodca::corpus
