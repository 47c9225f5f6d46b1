#include "data/recording_condition.h"

#include <algorithm>
#include <numbers>
#include <numeric>

#include "audio/quantile.h"

namespace tacodca::data {

namespace {

float decibels_per_unit(const audio::MelSettings& settings) {
  return settings.log10 ? 20 : 20 / std::numbers::ln10_v<float>;
}

float mean_of(const float* values, int count) {
  return std::reduce(values, values + count) / static_cast<float>(count);
}

}  // namespace

int filled_bands(const audio::Spectrogram& mel, const audio::MelSettings& settings) {
  constexpr float kEmptyDb = 45;  // An empty band's peak lies this far under those of the lower bands.
  std::vector<float> peaks(mel.frame(0), mel.frame(1));
  for (int frame = 1; frame < mel.frames; ++frame)
    std::transform(peaks.begin(), peaks.end(), mel.frame(frame), peaks.begin(), std::ranges::max);
  const int lower = (mel.bands + 1) / 2;
  const float usual = mean_of(peaks.data(), lower);
  int filled = mel.bands;
  while (filled > lower && decibels_per_unit(settings) * (usual - peaks[filled - 1]) > kEmptyDb) --filled;
  return filled;
}

RecordingCondition measure_recording(const audio::Spectrogram& mel, const audio::MelSettings& settings) {
  // From a studio clip's quietest frames to its loud ones, at the least.
  constexpr float kStudioRangeDb = 44;
  constexpr float kNoisyDb = 15;  // Less range than that, in an ordinary room.
  const int filled = filled_bands(mel, settings);
  std::vector<float> levels(mel.frames);
  for (int frame = 0; frame < mel.frames; ++frame)
    levels[frame] =
        decibels_per_unit(settings) * mean_of(mel.frame(frame), std::min(filled, (3 * mel.bands + 3) / 4));
  const float range = audio::quantile(levels, 0.9) - audio::quantile(levels, 0.02);
  return {10 * static_cast<float>(mel.bands - filled) / static_cast<float>(mel.bands),
          std::clamp((kStudioRangeDb - range) / kNoisyDb, 0.0F, 2.0F)};
}

}  // namespace tacodca::data
