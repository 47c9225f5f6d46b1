#pragma once

#include <filesystem>

#include "attention/metrics.h"
#include "plot/heatmap.h"
#include "tacodca/synth.h"

namespace tacodca::synth {

/// Tokens against seconds. A very long alignment is shown from its start, and the title says so.
plot::Heatmap alignment_panel(const attention::Alignment& alignment, const std::vector<std::string>& tokens,
                              double step_seconds, std::string title);

plot::Heatmap spectrogram_panel(const audio::Spectrogram& mel, const audio::MelSettings& settings);

/// The alignment above the spectrogram, for each of a text's first few sentences.
class SpeechPicture {
 public:
  explicit SpeechPicture(const audio::MelSettings& settings) : settings_(settings) {}

  void add(const Chunk& chunk);
  void write(const std::filesystem::path& path);

 private:
  audio::MelSettings settings_;
  audio::Spectrogram mel_;  // The frames since the end of the last sentence.
  std::vector<plot::Heatmap> panels_;
  int sentences_ = 0;
};

}  // namespace tacodca::synth
