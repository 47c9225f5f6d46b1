#pragma once

#include "cli/output.h"
#include "tacodca/synth.h"

namespace tacodca::cli {

/// What `synth` reports of one text, or of several together.
struct SynthSummary {
  int r = 1;
  audio::MelSettings settings;
  std::int64_t tokens = 0;
  std::int64_t frames = 0;
  std::int64_t pieces = 0;
  std::int64_t skips = 0;
  std::int64_t repeats = 0;
  bool stopped = true;

  void add(const synth::Chunk& chunk) {
    frames += chunk.mel.frames;
    if (!chunk.sentence) return;
    tokens += std::ssize(chunk.sentence->tokens);
    ++pieces;
    skips += chunk.sentence->skips;
    repeats += chunk.sentence->repeats;
    stopped &= chunk.sentence->stopped;
  }

  double seconds() const { return static_cast<double>(frames) / settings.frames_per_second(); }

  Json to_json() const {
    return {{"tokens", tokens},
            {"frames", frames},
            {"r", r},
            {"stop_reason", stopped ? "stop" : "limit"},
            {"seconds", seconds()},
            {"sample_rate", settings.sample_rate},
            {"pieces", pieces},
            {"skips", skips},
            {"repeats", repeats}};
  }
};

}  // namespace tacodca::cli
