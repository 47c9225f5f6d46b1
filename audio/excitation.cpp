#include "audio/excitation.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace tacodca::audio {

PulseTrain::PulseTrain(int sample_rate, double phase)
    : sample_rate_(sample_rate),
      phase_(2 * static_cast<std::uint64_t>(std::llround(0x1p63 * std::remainder(phase, 1)))) {}

void PulseTrain::generate(std::span<const float> hz, std::span<float> samples) {
  constexpr float kHalfWidth = 8;  // Half the length of the windowed sinc, in samples.
  constexpr float kPi = std::numbers::pi_v<float>;
  const auto rate = static_cast<float>(sample_rate_);
  // Between the pulses there is only the offset that cancels their mean.
  std::ranges::transform(hz, samples.begin(),
                         [period = 1 / rate](float pitch) { return -std::sqrt(pitch * period); });
  const float per_hertz = 0x1p64F / rate;
  std::uint64_t phase = phase_;
  for (std::size_t index = 0; index < hz.size(); ++index) {
    const float advance = std::min(hz[index] * per_hertz, 0x1p62F);
    phase += static_cast<std::int64_t>(advance);
    const float distance = std::abs(static_cast<float>(static_cast<std::int64_t>(phase)));
    if (distance >= kHalfWidth * advance) continue;
    const float angle = kPi * (distance / advance) + 1e-9F;
    samples[index] -=
        std::sin(angle) * (0.5F + 0.5F * std::cos(angle / kHalfWidth)) / (angle * samples[index]);
  }
  phase_ = phase;
}

void white_noise(std::uint64_t seed, std::int64_t first, std::span<float> samples) {
  constexpr std::uint64_t kOdd = 0xD6E8FEB86659FD93ULL;
  auto counter = seed * kOdd + static_cast<std::uint64_t>(first);
  for (float& sample : samples) {
    std::uint64_t bits = ++counter * kOdd;
    for (int round = 0; round < 2; ++round) bits = (bits ^ (bits >> 32)) * kOdd;
    sample =
        static_cast<float>(static_cast<std::int32_t>(bits >> 32)) * 0x1p-31F * std::numbers::sqrt3_v<float>;
  }
}

}  // namespace tacodca::audio
