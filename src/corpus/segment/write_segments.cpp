#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <optional>

#include "corpus/files.h"
#include "corpus/segment/segment.h"
#include "corpus/span_reader.h"
#include "io/error.h"
#include "io/file.h"
#include "io/progress.h"

namespace tacodca::corpus {
namespace {

constexpr int kSegmentsVersion = 1;

double rounded(double value) { return std::round(value * 1000) / 1000; }

}  // namespace

void require_empty_folder(const std::filesystem::path& folder) {
  if (is_file(folder) || !entries_of(folder).empty())
    throw io::InputError(
        folder, "is not an empty folder; choose another -o, or add --force to replace the clips in it");
}

void write_segments(const Segmentation& segmentation, const std::filesystem::path& folder) {
  const std::vector<Segment>& segments = segmentation.segments;
  io::ProgressBar progress("Writing clips", std::ssize(segments));
  std::optional<SpanReader> reader;
  for (std::size_t index = 0; index < segments.size(); ++index, progress.advance()) {
    const AudioSpan& span = segments[index].span;
    if (index == 0 || span.audio != segments[index - 1].span.audio) reader.emplace(span.audio);
    io::write_file_atomically(folder / "wavs" / (segments[index].id + ".wav"),
                              audio::encode_wav(reader->read(span.start, span.end)), /*durable=*/false);
  }
  std::string lines;
  std::string metadata;
  for (const Segment& segment : segments) {
    const nlohmann::ordered_json line = {{"id", segment.id},
                                         {"start", rounded(segment.span.start)},
                                         {"end", rounded(segment.span.end)},
                                         {"text", segment.text},
                                         {"score", rounded(segment.score)},
                                         {"audio", segment.span.audio.string()},
                                         {"line", segment.line},
                                         {"version", kSegmentsVersion}};
    lines += line.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
    std::string cell = segment.text;
    std::ranges::replace(cell, '|', ' ');  // LJSpeech's layout has no way to quote one.
    metadata += segment.id + '|' + cell + '\n';
  }
  io::write_file_atomically(folder / "segments.jsonl", lines);
  io::write_file_atomically(folder / "review.html", review_page(segmentation, folder));
  io::write_file_atomically(folder / "metadata.csv", metadata);
}

}  // namespace tacodca::corpus
