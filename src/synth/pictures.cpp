#include "synth/pictures.h"

#include <fmt/format.h>

#include <algorithm>

namespace tacodca::synth {
namespace {

constexpr int kMostTokens = 2000;
constexpr int kMostSteps = 10'000;

}  // namespace

io::Heatmap alignment_panel(const attention::Alignment& alignment, const std::vector<std::string>& tokens,
                            double step_seconds, std::string title) {
  io::Heatmap panel{.columns = std::min(alignment.steps(), kMostSteps),
                    .rows = std::min(alignment.tokens(), kMostTokens),
                    .title = std::move(title),
                    .x_label = "seconds",
                    .y_label = "token",
                    .x_scale = step_seconds};
  if (panel.columns < alignment.steps() || panel.rows < alignment.tokens())
    panel.title.insert(0, "the start of: ");
  panel.row_labels.assign(tokens.begin(), tokens.begin() + panel.rows);
  panel.values.resize(static_cast<std::size_t>(panel.columns) * panel.rows);
  for (const auto& [step, token, value] : alignment.weights()) {
    if (step < panel.columns && token < panel.rows) panel.values[step * panel.rows + token] = value;
  }
  return panel;
}

io::Heatmap spectrogram_panel(const audio::Spectrogram& mel, const audio::MelSettings& settings) {
  return {mel.frames,
          mel.bands,
          mel.values,
          "log-mel spectrogram",
          "seconds",
          "mel band",
          1 / settings.frames_per_second()};
}

void write_picture(const std::filesystem::path& path, const Spoken& spoken, std::size_t piece_count) {
  piece_count = std::max(piece_count, spoken.pieces.size());
  const double frame_seconds = 1 / spoken.settings.frames_per_second();
  std::vector<io::Heatmap> panels;
  for (const SpokenPiece& piece :
       std::span(spoken.pieces).first(std::min(kPicturedPieces, spoken.pieces.size()))) {
    panels.push_back(alignment_panel(piece.alignment, piece.text.tokens,
                                     spoken.r * frame_seconds / spoken.rate, piece.text.cleaned));
    panels.push_back(spectrogram_panel(piece.mel, spoken.settings));
  }
  if (piece_count > kPicturedPieces)
    panels[0].title.insert(0, fmt::format("the first {} of {} sentences: ", kPicturedPieces, piece_count));
  io::write_heatmaps_png(path, panels);
}

}  // namespace tacodca::synth
