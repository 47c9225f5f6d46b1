#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "tacodca/synth.h"

namespace tacodca::synth {

/// Broadcasters' usual limits. Only a single word passes them. A Chinese or Japanese character is two
/// columns.
inline constexpr int kMaxCueColumns = 42;
inline constexpr double kMaxCueSeconds = 7;

std::vector<Cue> cue_for_each(std::span<const TimedWord> words);

/// Cuts one sentence into few and even cues, at its clauses where it can. Each word's text holds the spaces
/// and signs that follow it. A cue stays until the next begins, and the last until `end`.
std::vector<Cue> readable_cues(std::span<const TimedWord> words, double end);

enum class SubtitleFormat { kSrt, kWebVtt };

/// WebVTT for .vtt, and otherwise SRT.
SubtitleFormat subtitle_format_of(const std::filesystem::path& file);

/// Each call returns the next bytes of the file. No text is taken for markup by a player.
class SubtitleWriter {
 public:
  explicit SubtitleWriter(SubtitleFormat format) : format_(format) {}

  std::string add(std::span<const Cue> cues);

 private:
  SubtitleFormat format_;
  bool has_begun_ = false;
  long count_ = 0;
};

}  // namespace tacodca::synth
