#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "audio/sound_reader.h"
#include "audio/wave.h"
#include "corpus/files.h"
#include "corpus/segment/segment.h"
#include "io/error.h"
#include "io/file.h"
#include "io/progress.h"

namespace tacodca::corpus {
namespace {

constexpr int kSegmentsVersion = 1;

/// segments: of one recording, in order. It is decoded once, a block at a time.
void write_clips(std::span<const Segment> segments, const std::filesystem::path& folder,
                 io::ProgressBar& progress) {
  audio::SoundReader reader(segments[0].span.audio);
  const int rate = reader.sample_rate();
  std::span<const float> block;
  std::int64_t position = 0;  // Of the block's first sample.
  for (const Segment& segment : segments) {
    const std::int64_t start = std::llround(segment.span.start * rate);
    const std::int64_t end = std::llround(segment.span.end * rate);
    audio::Wave clip{rate, {}};
    while (position < end && !(block.empty() && (block = reader.read()).empty())) {
      const std::int64_t count = std::min(std::ssize(block), (position < start ? start : end) - position);
      if (position >= start) clip.samples.insert(clip.samples.end(), block.begin(), block.begin() + count);
      block = block.subspan(count);
      position += count;
    }
    io::write_file_atomically(folder / (segment.id + ".wav"), audio::encode_wav(clip), /*durable=*/false);
    progress.advance();
  }
}

double rounded(double value) { return std::round(value * 1000) / 1000; }

}  // namespace

void require_empty_folder(const std::filesystem::path& folder) {
  if (is_file(folder) || !entries_of(folder).empty())
    throw io::InputError(folder, "is not an empty folder; remove it, or choose another -o");
}

void write_segments(const Segmentation& segmentation, const std::filesystem::path& folder) {
  const std::vector<Segment>& segments = segmentation.segments;
  io::ProgressBar progress("Writing clips", std::ssize(segments));
  for (auto first = segments.begin(); first != segments.end();) {
    const auto end = std::find_if(
        first, segments.end(), [&](const Segment& other) { return other.span.audio != first->span.audio; });
    write_clips({first, end}, folder / "wavs", progress);
    first = end;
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
