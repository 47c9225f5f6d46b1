#pragma once

#include <filesystem>

#include "io/plot.h"
#include "synth/synthesizer.h"

namespace tacodca::synth {

/// Tokens against seconds. A very long alignment is shown from its start, and the title says so.
io::Heatmap alignment_panel(const attention::Alignment& alignment, const std::vector<std::string>& tokens,
                            double step_seconds, std::string title);

io::Heatmap spectrogram_panel(const audio::Spectrogram& mel, const audio::MelSettings& settings);

/// The alignment above the spectrogram, for each of the first few pieces.
void write_picture(const std::filesystem::path& path, const Spoken& spoken);

}  // namespace tacodca::synth
