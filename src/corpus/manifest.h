#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "corpus/problem.h"

namespace tacodca::corpus {

inline constexpr std::size_t kMaxRows = 5'000'000;
inline constexpr std::size_t kMaxRowBytes = std::size_t{256} << 10;
inline constexpr std::size_t kMaxTranscriptBytes = 10'000;
inline constexpr std::size_t kMaxColumns = 256;
inline constexpr int kMaxJsonDepth = 32;
/// Segment times are often rounded up past the recording's end.
inline constexpr double kSegmentSlackSeconds = 0.5;

/// A subtitle, or an aligner's word: part of a sentence, until join_cues() makes clips of them.
struct Cue {
  int number = 0;            ///< The cue's place in its file. Only neighbours are joined.
  double slack_seconds = 0;  ///< How far its times may be from the speech.
  bool new_speaker = false;
};

/// One clip as a corpus lists it, before anything is known of its sound.
struct Row {
  std::filesystem::path file;
  long line = 0;
  std::string audio_name;  ///< As written: an id or a path.
  std::string text;
  std::string speaker;
  std::string id;               ///< Most layouts leave it to be taken from the audio's name.
  std::filesystem::path audio;  ///< Empty until it is found.
  double start_seconds = 0;
  double end_seconds = 0;  ///< 0 means the end of the file.
  std::optional<Cue> cue;
};

inline Problem warning(const Row& row, std::string kind, std::string message) {
  return {Severity::kWarning, row.file, row.line, std::move(message), std::move(kind), row.speaker};
}

inline Problem unusable(const Row& row, std::string kind, std::string message) {
  return {Severity::kUnusable, row.file, row.line, std::move(message), std::move(kind), row.speaker};
}

/// What a reader made of one corpus.
struct Manifest {
  std::string layout;
  std::string details;
  std::vector<Row> rows;
  std::vector<Problem> problems;
  /// The speakers are folder names, which could also be recording sessions.
  bool speakers_are_guessed = false;
  bool has_time_columns = false;

  /// Keeps the row, or reports why it cannot be used. Throws io::InputError past kMaxRows.
  void add(Row row);
  void reject(const Row& row, std::string kind, std::string message);
  void append(Manifest other);
};

}  // namespace tacodca::corpus
