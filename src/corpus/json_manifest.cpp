#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "corpus/columns.h"
#include "corpus/metadata.h"
#include "corpus/string_tools.h"
#include "corpus/times.h"
#include "io/error.h"

namespace tacodca::corpus {
namespace {

struct Extent {
  std::size_t size = 0;
  int depth = 0;  ///< The deepest nesting.
};

/// How far the object at the start of `text` reaches. A broken one ends where the next line opens another,
/// so that one bad row does not take the rest of the file with it.
Extent object_extent(std::string_view text) {
  Extent extent;
  int depth = 0;
  bool in_string = false;
  for (; extent.size < text.size(); ++extent.size) {
    const char c = text[extent.size];
    if (c == '\n' && (in_string || text.substr(extent.size + 1, 1) == "{")) break;
    if (c == '"') {
      in_string = !in_string;
    } else if (in_string) {
      if (c == '\\' && extent.size + 1 < text.size() && text[extent.size + 1] != '\n') ++extent.size;
    } else if (c == '{' || c == '[') {
      extent.depth = std::max(extent.depth, ++depth);
    } else if ((c == '}' || c == ']') && --depth == 0) {
      ++extent.size;
      break;
    }
  }
  return extent;
}

/// Without a comma before the closing brace, and with null for the NaN and Infinity that Python writes.
std::string strict_json(std::string_view source) {
  std::string result;
  for (bool in_string = false; !source.empty();) {
    std::size_t size = in_string && source[0] == '\\' ? 2 : 1;
    std::string_view piece = source.substr(0, size);
    if (source[0] == '"') in_string = !in_string;
    if (!in_string) {
      for (const std::string_view word : {"NaN", "Infinity", "-Infinity"}) {
        if (source.starts_with(word)) std::tie(size, piece) = std::pair(word.size(), "null");
      }
      if (source[0] == ',' && source.find_first_not_of(" \t\n", 1) == source.size() - 1) piece = "";
    }
    result += piece;
    source.remove_prefix(std::min(size, source.size()));
  }
  return result;
}

std::string cell_text(const nlohmann::json& value) {
  if (value.is_string()) return value.get<std::string>();
  return value.is_number() ? value.dump() : "";
}

void add_object(const nlohmann::json& object, const MetadataOptions& options, Row row, Manifest& manifest) {
  std::vector<std::string> keys;
  Record record;
  std::optional<double> offset;
  std::optional<double> duration;
  for (const auto& item : object.items()) {
    keys.push_back(item.key());
    record.cells.push_back(cell_text(item.value()));
    if (key_name(item.key()) == "offset") offset = parse_number(trim(record.cells.back()));
    if (key_name(item.key()) == "duration") duration = parse_number(trim(record.cells.back()));
  }
  const std::optional<Columns> columns = titled_columns(keys, options.phones);
  if (!columns) {
    manifest.reject(row, "bad_row", R"(the object needs both "audio_filepath" and "text")");
    return;
  }
  row.audio_name = record.cell(columns->audio);
  row.text = record.cell(record.cell(columns->normalized).empty() ? columns->text : columns->normalized);
  row.speaker = record.cell(columns->speaker);
  // "duration" alone only describes the file.
  if (offset && columns->end < 0) {
    if (*offset < 0 || duration.value_or(1) <= 0) {
      manifest.reject(row, "bad_segment",
                      R"("offset" must not be negative, and "duration" must be positive)");
      return;
    }
    row.start_seconds = *offset;
    row.end_seconds = duration ? *offset + *duration : 0;
  } else if (columns->start >= 0 && !record.cell(columns->start).empty()) {
    read_time_cells(record, *columns, row);
    manifest.has_time_columns = true;
  }
  manifest.add(std::move(row));
}

}  // namespace

Manifest parse_json_manifest(std::string_view text, const std::filesystem::path& file,
                             const MetadataOptions& options) {
  Manifest manifest{.layout = "NeMo", .details = "a JSON object per clip"};
  long line = 1;
  const auto skip = [&](std::size_t size) {
    const std::string_view skipped = text.substr(0, size);
    line += std::ranges::count(skipped, '\n');
    text.remove_prefix(skipped.size());
    return skipped;
  };
  for (skip(text.find_first_not_of(" \t\r\n,[]")); !text.empty();
       skip(text.find_first_not_of(" \t\r\n,[]"))) {
    if (static_cast<std::size_t>(line) > kMaxRows || manifest.problems.size() > kMaxRows) {
      throw io::InputError(file, line, fmt::format("more than {} lines, which is the limit", kMaxRows));
    }
    const Row row{file, line};
    if (!text.starts_with('{')) {
      const std::string_view stray = trim(skip(text.find_first_of("{\n")));
      if (stray.starts_with('#') || stray.starts_with("//") || stray.starts_with("```")) {
        skip(text.find('\n'));
      } else if (!stray.empty()) {
        manifest.reject(row, "bad_row", fmt::format("expected a JSON object, not {}", excerpt(stray)));
      }
      continue;
    }
    const Extent extent = object_extent(text);
    const std::string_view source = skip(extent.size);
    if (extent.size > kMaxRowBytes || extent.depth > kMaxJsonDepth) {
      manifest.reject(
          row, "too_long",
          fmt::format("the object has more than {} bytes or {} levels of nesting, which are the limits",
                      kMaxRowBytes, kMaxJsonDepth));
      continue;
    }
    const nlohmann::json object =
        nlohmann::json::parse(strict_json(source), nullptr, /*allow_exceptions=*/false);
    if (object.is_object()) {
      add_object(object, options, row, manifest);
    } else {
      manifest.reject(
          row, "bad_row",
          fmt::format("not valid JSON (check its quotes, commas and backslashes): {}", excerpt(source)));
    }
  }
  settle_times(manifest);
  return manifest;
}

}  // namespace tacodca::corpus
