#pragma once

#include <filesystem>
#include <functional>

#include "io/outputs.h"
#include "synth/narrator.h"

namespace tacodca::synth {

/// An empty name is left out.
struct NarrationFiles {
  std::filesystem::path sound;      ///< In the format of its extension; "-" is WAV on stdout.
  std::filesystem::path subtitles;  ///< In readable cues: WebVTT for .vtt, and otherwise SRT.
  std::filesystem::path words;      ///< JSON, with the marks.
  std::filesystem::path word_srt;   ///< A cue for each word.

  bool needs_times() const { return !(subtitles.empty() && words.empty() && word_srt.empty()); }
  void declare(io::Outputs& outputs) const;
};

/// Hands passages to a sink, in order.
using PassageSource = std::function<void(const PassageSink&)>;

/// Writes the files as the passages come, so that memory does not grow with them. Each replaces its old file
/// only once it is whole. `document` is what the passages are of, if that is known yet.
void write_narration(const NarrationFiles& files, const Narrator& narrator, const PassageSource& source,
                     const text::Document* document = nullptr);

}  // namespace tacodca::synth
