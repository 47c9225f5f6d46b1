#include "audio/excitation.h"

#include <cmath>
#include <numbers>

namespace tacodca::audio {

void PulseTrain::generate(std::span<const float> hz, std::span<float> samples) {
  constexpr float kHalfWidth = 8;  // Half the length of the windowed sinc, in samples.
  constexpr float kPi = std::numbers::pi_v<float>;
  for (std::size_t index = 0; index < hz.size(); ++index) {
    const float advance = hz[index] / static_cast<float>(sample_rate_);
    phase_ += advance;
    while (phase_ >= 0.5) phase_ -= 1;
    const float distance = std::abs(static_cast<float>(phase_)) / advance;
    float pulse = 0;
    if (distance < kHalfWidth) {
      const float angle = kPi * distance + 1e-9F;
      pulse = std::sin(angle) / angle * (0.5F + 0.5F * std::cos(angle / kHalfWidth));
    }
    samples[index] = (pulse - advance) / std::sqrt(advance);
  }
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
