#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "corpus/segment/lines.h"

namespace tacodca::corpus {

struct SegmentOptions {
  std::string language = "auto";
  std::string encoding = "auto";
  int threads = 1;
};

/// A stretch of one recording, in seconds.
struct AudioSpan {
  std::filesystem::path audio;
  double start = 0;
  double end = 0;
};

struct Segment {
  std::string id;
  AudioSpan span;
  std::string text;  ///< As written.
  long line = 0;
  double score = 0;   ///< About 1 for the recording's usual fit, and 0 for wrong words.
  double misfit = 0;  ///< How badly its worst stretch fits. The review page shows the worst clips.
};

struct UnusedSound {
  AudioSpan span;
  std::string reason;
};

struct Segmentation {
  std::vector<Segment> segments;  ///< In the order of the recordings.
  std::vector<UnusedSound> unused_sound;
  std::vector<UnusedText> unused_text;
  double sound_seconds = 0;  ///< The recordings' length without their pauses.
  double kept_seconds = 0;   ///< How much of `sound_seconds` is in clips.

  bool keeps_most() const { return 2 * kept_seconds >= sound_seconds; }
};

/// Finds where each sentence of the text lies in a recording, or in a folder of them.
/// Throws std::invalid_argument if either cannot be read, or they do not belong together.
Segmentation find_segments(const std::filesystem::path& audio, const std::filesystem::path& text,
                           const SegmentOptions& options = {});

/// Throws io::InputError unless the folder is new or empty.
void require_empty_folder(const std::filesystem::path& folder);

/// Writes wavs/, segments.jsonl, review.html and, last, metadata.csv.
void write_segments(const Segmentation& segmentation, const std::filesystem::path& folder);

/// What was kept and what was left out: a few lines for people, and a page on which to hear it.
std::string describe(const Segmentation& segmentation);
std::string review_page(const Segmentation& segmentation, const std::filesystem::path& folder);

}  // namespace tacodca::corpus
