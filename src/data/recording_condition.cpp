#include "data/recording_condition.h"

#include <algorithm>
#include <numbers>
#include <numeric>

#include "audio/quantile.h"

namespace tacodca::data {

RecordingCondition measure_recording(const audio::Spectrogram& mel, const audio::MelSettings& settings) {
  constexpr float kEmptyDb = 45;  // An empty band's peak lies this far under those of the lower bands.
  constexpr float kStudioRangeDb =
      44;                         // From a studio clip's quietest frames to its loud ones, at the least.
  constexpr float kNoisyDb = 15;  // Less range than that, in an ordinary room.
  const float to_db = settings.log10 ? 20 : 20 / std::numbers::ln10_v<float>;
  const int lower = (mel.bands + 1) / 2;
  const auto mean = [](const float* values, int count) {
    return std::reduce(values, values + count) / static_cast<float>(count);
  };

  std::vector<float> peaks(mel.frame(0), mel.frame(1));
  for (int frame = 1; frame < mel.frames; ++frame)
    std::transform(peaks.begin(), peaks.end(), mel.frame(frame), peaks.begin(), std::ranges::max);
  int filled = mel.bands;
  while (filled > lower && to_db * (mean(peaks.data(), lower) - peaks[filled - 1]) > kEmptyDb) --filled;

  std::vector<float> levels(mel.frames);
  for (int frame = 0; frame < mel.frames; ++frame)
    levels[frame] = to_db * mean(mel.frame(frame), std::min(filled, (3 * mel.bands + 3) / 4));
  const float range = audio::quantile(levels, 0.9) - audio::quantile(levels, 0.02);
  return {10 * static_cast<float>(mel.bands - filled) / static_cast<float>(mel.bands),
          std::clamp((kStudioRangeDb - range) / kNoisyDb, 0.0F, 2.0F)};
}

}  // namespace tacodca::data
