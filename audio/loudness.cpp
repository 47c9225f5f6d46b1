#include "audio/loudness.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "audio/biquad.h"

namespace tacodca::audio {
namespace {

constexpr double kOffsetDb = -0.691;
constexpr double kAbsoluteGateLufs = -70;
constexpr double kRelativeGate = 0.1;  // 10 dB.
constexpr std::size_t kStepsPerBlock = 4;
constexpr double kPeakCeiling = 0.99;

/// Mean squares of the K-weighted sound in blocks of 400 ms, every 100 ms.
std::vector<double> block_powers(const Wave& wave) {
  // The standard lists coefficients for 48 kHz only. These analogue prototypes give them, and suit any rate.
  const double shelf_gain = std::pow(10, 3.999843853973347 / 20);
  Biquad shelf(shelf_gain, std::pow(shelf_gain, 0.4996667741545416), 1,
               std::min(1681.974450955533, 0.45 * wave.sample_rate), 0.7071752369554196, wave.sample_rate);
  Biquad high_pass(1.004994898714688, 0, 0, 38.13547087602444, 0.5003270373238773, wave.sample_rate);

  const std::size_t step = std::max(1, (wave.sample_rate + 5) / 10);
  std::vector<double> energies;
  for (std::size_t begin = 0; begin < wave.samples.size(); begin += step) {
    double energy = 0;
    for (std::size_t index = begin; index < std::min(begin + step, wave.samples.size()); ++index) {
      const double weighted = high_pass(shelf(wave.samples[index]));
      energy += weighted * weighted;
    }
    energies.push_back(energy);
  }

  const std::size_t block = kStepsPerBlock * step;
  if (wave.samples.size() < block) {
    return {std::reduce(energies.begin(), energies.end()) / static_cast<double>(wave.samples.size())};
  }
  std::vector<double> powers(1 + (wave.samples.size() - block) / step);
  for (std::size_t index = 0; index < powers.size(); ++index) {
    powers[index] =
        std::reduce(&energies[index], &energies[index] + kStepsPerBlock) / static_cast<double>(block);
  }
  return powers;
}

/// 0 if none is above the gate.
double mean_above(const std::vector<double>& powers, double gate) {
  double sum = 0;
  int count = 0;
  for (const double power : powers) {
    if (power <= gate) continue;
    sum += power;
    ++count;
  }
  return count > 0 ? sum / count : 0;
}

}  // namespace

double loudness_lufs(const Wave& wave) {
  if (wave.samples.empty()) return -std::numeric_limits<double>::infinity();
  const std::vector<double> powers = block_powers(wave);
  const double absolute_gate = std::pow(10, (kAbsoluteGateLufs - kOffsetDb) / 10);
  const double gate = std::max(absolute_gate, kRelativeGate * mean_above(powers, absolute_gate));
  return kOffsetDb + 10 * std::log10(mean_above(powers, gate));
}

Wave normalize_loudness(Wave wave, double target_lufs) {
  const double loudness = loudness_lufs(wave);
  if (!std::isfinite(loudness)) return wave;
  const auto [lowest, highest] = std::ranges::minmax(wave.samples);
  const double gain =
      std::min(std::pow(10, (target_lufs - loudness) / 20), kPeakCeiling / std::max(-lowest, highest));
  for (float& sample : wave.samples) sample *= static_cast<float>(gain);
  return wave;
}

}  // namespace tacodca::audio
