#pragma once

#include "cli/output.h"
#include "synth/synthesizer.h"

namespace tacodca::cli {

/// What `synth` reports of one text, or of several together.
struct SynthSummary {
  std::int64_t tokens = 0;
  std::int64_t frames = 0;
  std::int64_t pieces = 0;
  attention::ReadingErrors errors;
  bool stopped = true;
  int r = 1;
  audio::MelSettings settings;
  std::vector<Json> lines;

  SynthSummary& add(const synth::Spoken& spoken) {
    r = spoken.r;
    settings = spoken.settings;
    for (const synth::SpokenPiece& piece : spoken.pieces) add(piece);
    return *this;
  }

  void add(const synth::SpokenPiece& piece) {
    tokens += piece.alignment.tokens();
    frames += piece.mel.frames + piece.pause_frames;
    pieces += piece.text.ids.empty() ? 0 : 1;
    stopped &= piece.stopped;
    errors.skips += piece.errors.skips;
    errors.repeats += piece.errors.repeats;
  }

  void add_line(const synth::Spoken& line) {
    add(line);
    lines.push_back(SynthSummary().add(line).to_json());
    lines.back()["line"] = line.pieces.front().text.line;
  }

  double seconds() const { return static_cast<double>(frames) / settings.frames_per_second(); }

  Json to_json() const {
    Json json{{"tokens", tokens},
              {"frames", frames},
              {"r", r},
              {"stop_reason", stopped ? "stop" : "limit"},
              {"seconds", seconds()},
              {"sample_rate", settings.sample_rate},
              {"pieces", pieces},
              {"skips", errors.skips},
              {"repeats", errors.repeats}};
    if (!lines.empty()) json["lines"] = lines;
    return json;
  }
};

}  // namespace tacodca::cli
