#pragma once

#include <filesystem>

#include "io/plot.h"
#include "synth/synthesizer.h"

namespace tacodca::synth {

/// Tokens against seconds. A very long alignment is shown from its start, and the title says so.
io::Heatmap alignment_panel(const attention::Alignment& alignment, const std::vector<std::string>& tokens,
                            double step_seconds, std::string title);

io::Heatmap spectrogram_panel(const audio::Spectrogram& mel, const audio::MelSettings& settings);

inline constexpr std::size_t kPicturedPieces = 4;

/// The alignment above the spectrogram, for each of the first few pieces. `piece_count` is of the whole text,
/// where `spoken` has only its start.
void write_picture(const std::filesystem::path& path, const Spoken& spoken, std::size_t piece_count = 0);

}  // namespace tacodca::synth
