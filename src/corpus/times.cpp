#include "corpus/times.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "corpus/files.h"
#include "corpus/string_tools.h"
#include "io/error.h"

namespace tacodca::corpus {
namespace {

constexpr double kBadTime = -1;
constexpr double kMaxTimeSeconds = 1e10;

bool has_bad_times(const Row& row) { return row.start_seconds == kBadTime; }

bool has_a_file_for_each_row(const Manifest& manifest) {
  std::unordered_set<std::string_view> names;
  for (const Row& row : manifest.rows) names.insert(row.audio_name);
  return names.size() * 10 > manifest.rows.size() * 9;
}

void forget_times(Manifest& manifest) {
  for (Row& row : manifest.rows) row.start_seconds = row.end_seconds = 0;
  manifest.has_time_columns = false;
}

}  // namespace

std::optional<double> parse_time(std::string_view text) {
  text = trim(text);
  if (text.ends_with('s')) text = trim(text.substr(0, text.size() - 1));
  if (text.size() > 40) return std::nullopt;
  std::string plain(text);
  std::ranges::replace(plain, ',', '.');
  const std::vector<std::string_view> fields = text::split(plain, ':');
  if (fields.size() > 3) return std::nullopt;
  double seconds = 0;
  for (const std::string_view field : fields) {
    const std::optional<double> number = parse_number(field);
    if (!number || *number < 0) return std::nullopt;
    seconds = seconds * 60 + *number;
  }
  return seconds < kMaxTimeSeconds ? std::optional(seconds) : std::nullopt;
}

void read_time_cells(const Record& record, const Columns& columns, Row& row) {
  const std::string_view second = record.cell(columns.end >= 0 ? columns.end : columns.duration);
  if (columns.start < 0 || (record.cell(columns.start).empty() && second.empty())) return;
  const std::optional<double> start = parse_time(record.cell(columns.start));
  std::optional<double> end = parse_time(second);
  if (start && end && columns.end < 0) *end += *start;
  if (!start || !end || *end <= *start) {
    row.start_seconds = kBadTime;
    return;
  }
  row.start_seconds = *start / columns.units_per_second;
  row.end_seconds = *end / columns.units_per_second;
}

void settle_times(Manifest& manifest) {
  if (std::ranges::all_of(manifest.rows, has_bad_times) && has_a_file_for_each_row(manifest))
    forget_times(manifest);
  reject_bad_times(manifest);
}

void reject_bad_times(Manifest& manifest) {
  for (const Row& row : manifest.rows) {
    if (!has_bad_times(row)) continue;
    manifest.reject(row, "bad_segment",
                    "expected a start and a later end, in seconds such as 83.5 or as 00:01:23.500");
  }
  std::erase_if(manifest.rows, has_bad_times);
}

void drop_times_of_cut_clips(Manifest& manifest) {
  constexpr std::size_t kMeasuredFiles = 15;
  constexpr double kSameLengthSeconds = 0.05;
  constexpr double kLongestClipSeconds = 600;
  if (!manifest.has_time_columns || manifest.rows.empty()) return;
  const std::vector<Row>& rows = manifest.rows;
  const std::size_t measured = has_a_file_for_each_row(manifest) ? std::min(rows.size(), kMeasuredFiles) : 0;
  std::size_t cut = 0;
  for (std::size_t index = 0; index < measured; ++index) {
    const Row& row = rows[index * rows.size() / measured];
    const double seconds = stated_seconds(row.audio);
    cut += row.end_seconds > seconds + kSegmentSlackSeconds ||
           std::abs(row.end_seconds - row.start_seconds - seconds) < kSameLengthSeconds;
  }
  if (cut * 2 > measured) {
    forget_times(manifest);
    manifest.details += "; the files are already cut, so the times are not used";
    return;
  }
  const auto is_endless = [](const Row& row) {
    return row.end_seconds - row.start_seconds > kLongestClipSeconds;
  };
  if (std::ranges::count_if(rows, is_endless) * 2 <= std::ssize(rows)) return;
  const Row& row = *std::ranges::find_if(rows, is_endless);
  throw io::InputError(row.file, row.line,
                       fmt::format(R"({:g} to {:g} is too long to be in seconds; for milliseconds, call the )"
                                   R"(columns "start_ms" and "end_ms", in the header or in data.columns)",
                                   row.start_seconds, row.end_seconds));
}

}  // namespace tacodca::corpus
