#include "corpus/timed/timed_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "corpus/string_tools.h"

namespace tacodca::corpus {
namespace {

/// An aligner's times are this good.
constexpr double kWordSlackSeconds = 0.1;
constexpr double kHarmlessOverlapSeconds = 0.25;

/// Whether the rows are the words of running speech, not clips.
bool are_words(const std::vector<Row>& rows) {
  std::size_t abutting = 0;
  for (std::size_t index = 1; index < rows.size(); ++index) {
    const Row& row = rows[index - 1];
    abutting += row.text.find(' ') == std::string::npos && row.end_seconds - row.start_seconds < 1 &&
                rows[index].start_seconds - row.end_seconds < 0.02;
  }
  return abutting * 2 > rows.size();
}

/// Which rows share their time with another speaker.
std::vector<bool> find_overlaps(const std::vector<Row>& rows) {
  std::vector<bool> overlaps(rows.size());
  for (std::size_t index = 1, longest = 0; index < rows.size(); ++index) {
    if (rows[longest].speaker != rows[index].speaker &&
        rows[longest].end_seconds > rows[index].start_seconds + kHarmlessOverlapSeconds) {
      overlaps[longest] = overlaps[index] = true;
    }
    if (rows[index].end_seconds > rows[longest].end_seconds) longest = index;
  }
  return overlaps;
}

}  // namespace

std::optional<Manifest> parse_timed_text(std::string_view text, const std::filesystem::path& file,
                                         const std::filesystem::path& recording) {
  std::optional<Manifest> manifest = parse_textgrid(text, file);
  if (!manifest) manifest = parse_subtitles(text, file);
  if (!manifest) manifest = parse_labels(text, file);
  if (!manifest) return std::nullopt;

  std::vector<Row> rows = std::exchange(manifest->rows, {});
  std::ranges::stable_sort(rows, {}, &Row::start_seconds);
  const bool has_words = !rows.empty() && !rows[0].cue && are_words(rows);
  // Subtitles stay on the screen while the next person speaks.
  const std::vector<bool> overlaps =
      !rows.empty() && rows[0].cue ? std::vector<bool>(rows.size()) : find_overlaps(rows);
  const bool has_one_speaker =
      std::ranges::all_of(rows, [&](const Row& row) { return row.speaker == rows[0].speaker; });
  for (std::size_t index = 0; index < rows.size(); ++index) {
    Row& row = rows[index];
    row.audio = recording;
    row.audio_name = recording.filename().string();
    row.id = fmt::format("{}-{:08.0f}", recording.stem().string(), row.start_seconds * 1000);
    if (has_one_speaker) row.speaker.clear();
    if (has_words) row.cue = Cue{.slack_seconds = kWordSlackSeconds};
    if (row.cue) row.cue->number = static_cast<int>(index);
    // A row with no text is a sound that is not speech. It still keeps its neighbours apart.
    if (row.text.empty()) continue;
    if (overlaps[index]) {
      manifest->reject(row, "overlap", fmt::format("another speaker talks over {}", excerpt(row.text)));
    } else {
      manifest->add(std::move(row));
    }
  }
  return manifest;
}

}  // namespace tacodca::corpus
