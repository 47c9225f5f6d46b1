#include "audio/limiter.h"

#include <algorithm>
#include <cmath>

namespace tacodca::audio {

std::vector<float> limit_peaks(std::vector<float> samples, float ceiling) {
  // Time constants: about 6 ms and 90 ms at 22,050 Hz. The release is long beside a period of the pitch.
  constexpr float kAttackSamples = 128;
  constexpr float kReleaseSamples = 2048;
  const auto is_over = [&](float sample) { return std::isfinite(sample) && std::abs(sample) > ceiling; };
  int any_over = 0;  // A loop with no early exit is vectorised.
  for (const float sample : samples) any_over |= static_cast<int>(std::abs(sample) > ceiling);
  if (any_over == 0) return samples;
  std::vector<float> gains(samples.size());
  float gain = 1;
  for (std::size_t i = samples.size(); i-- > 0;) {
    gain =
        std::min(gain * (1 + 1 / kAttackSamples), is_over(samples[i]) ? ceiling / std::abs(samples[i]) : 1);
    gains[i] = gain;
  }
  for (std::size_t i = 0; i < samples.size(); ++i) {
    gain = std::min(gain * (1 + 1 / kReleaseSamples), gains[i]);
    samples[i] = std::clamp(samples[i] * gain, -ceiling, ceiling);  // The product is rounded.
  }
  return samples;
}

}  // namespace tacodca::audio
