#include "audio/levels.h"

#include <algorithm>
#include <cmath>

#include "audio/biquad.h"

namespace tacodca::audio {
namespace {

constexpr double kRumbleHz = 60;
constexpr double kFricativeHz = 3000;

float to_db(double power) { return static_cast<float>(10 * std::log10(power + 1e-14)); }

}  // namespace

Levels measure_levels(const Wave& wave) {
  const double high_hz = std::min(kFricativeHz, wave.sample_rate / 4.0);
  Levels levels{.frame_samples = static_cast<std::size_t>(std::max(1, wave.sample_rate / 100)),
                .high_share = 1 - 2 * high_hz / wave.sample_rate};
  Biquad wide_band = Biquad::high_pass(kRumbleHz, wave.sample_rate);
  Biquad high_band = Biquad::high_pass(high_hz, wave.sample_rate);

  const std::size_t count = wave.samples.size();
  for (std::size_t begin = 0, end = 0; begin < count; begin = end) {
    end = begin + 2 * levels.frame_samples <= count ? begin + levels.frame_samples : count;
    double wide_energy = 0;
    double high_energy = 0;
    for (std::size_t index = begin; index < end; ++index) {
      // Starting from zero, so that the filters do not hear an offset as a step.
      const double sample = wave.samples[index] - wave.samples[0];
      const double wide = wide_band(sample);
      const double high = high_band(sample);
      wide_energy += wide * wide;
      high_energy += high * high;
    }
    levels.wide_db.push_back(to_db(wide_energy / static_cast<double>(end - begin)));
    levels.high_db.push_back(to_db(high_energy / static_cast<double>(end - begin)));
  }
  return levels;
}

}  // namespace tacodca::audio
