#include "tasks/questions.h"

#include <algorithm>
#include <cmath>

#include "audio/quantile.h"

namespace tacodca::tasks {

void turn_into_question(data::Example& example, const text::SymbolTable& symbols, double frames_per_second) {
  constexpr double kRiseSeconds = 0.35;
  constexpr double kRiseSemitones = 7;  // Over the median pitch.
  const std::optional<std::int32_t> mark = symbols.find("?");
  std::vector<audio::Pitch>& pitch = example.mel.pitch;
  std::vector<float> voiced_hz;
  std::size_t last_voiced = 0;
  for (std::size_t frame = 0; frame < pitch.size(); ++frame) {
    if (pitch[frame].voicing < 0.5F) continue;
    voiced_hz.push_back(pitch[frame].hz);
    last_voiced = frame;
  }
  if (!mark || example.tokens.back() != symbols.find(".") || voiced_hz.empty()) return;

  example.tokens.back() = *mark;
  const double top = audio::quantile(voiced_hz, 0.5) * std::exp2(kRiseSemitones / 12);
  for (std::size_t frame = 0; frame < pitch.size(); ++frame) {
    const double seconds_left =
        (static_cast<double>(last_voiced) - static_cast<double>(frame)) / frames_per_second;
    // It reaches the top early, since a voice's last frames are faint.
    const double share = std::clamp(1.4 * (1 - seconds_left / kRiseSeconds), 0.0, 1.0);
    pitch[frame].hz *= static_cast<float>(std::pow(top / pitch[frame].hz, share));
  }
}

}  // namespace tacodca::tasks
