#include "audio/stft.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>
#include <stdexcept>

#include "audio/fft.h"

namespace tacodca::audio {
namespace {

/// The sample that a position outside [0, count) mirrors. A short clip is mirrored over and over, as in
/// NumPy.
std::int64_t mirrored(std::int64_t position, std::int64_t count) {
  if (position >= 0 && position < count) return position;
  if (count == 1) return 0;
  const std::int64_t period = 2 * (count - 1);
  const std::int64_t phase = std::abs(position) % period;
  return phase < count ? phase : period - phase;
}

}  // namespace

int padding_samples(const MelSettings& settings) {
  return (settings.fft_size - (settings.centered ? 0 : settings.hop_size)) / 2;
}

int frame_count(std::size_t samples, const MelSettings& settings) {
  const std::int64_t spare =
      static_cast<std::int64_t>(samples) + 2 * padding_samples(settings) - settings.fft_size;
  const std::int64_t frames = spare < 0 ? 0 : 1 + spare / settings.hop_size;
  if (frames > std::numeric_limits<int>::max()) {
    throw std::invalid_argument(fmt::format("{} samples make too many frames; cut the clip", samples));
  }
  return static_cast<int>(frames);
}

Stft::Stft(const MelSettings& settings) : settings_(settings) {
  if (settings.hop_size < 1 || settings.hop_size > settings.window_size ||
      settings.window_size > settings.fft_size) {
    throw std::invalid_argument(fmt::format(
        "hop_size ({}), window_size ({}) and fft_size ({}) must be positive, and each at most the next",
        settings.hop_size, settings.window_size, settings.fft_size));
  }
  window_.resize(settings.fft_size);
  const int offset = (settings.fft_size - settings.window_size) / 2;
  for (int index = 0; index < settings.window_size; ++index) {
    const double angle = 2 * std::numbers::pi * index / settings.window_size;
    window_[offset + index] = static_cast<float>(0.5 - 0.5 * std::cos(angle));
  }
}

std::int64_t Stft::start_of(int frame) const {
  return std::int64_t{frame} * settings_.hop_size - padding_samples(settings_);
}

void Stft::cut_frame(std::span<const float> samples, int frame, std::span<float> windowed) const {
  const int size = settings_.fft_size;
  const std::int64_t count = std::ssize(samples);
  const std::int64_t start = start_of(frame);
  if (start >= 0 && start + size <= count) {
    std::ranges::transform(samples.subspan(start, size), window_, windowed.begin(), std::multiplies());
    return;
  }
  for (int index = 0; index < size; ++index) {
    windowed[index] = count > 0 ? samples[mirrored(start + index, count)] * window_[index] : 0;
  }
}

void Stft::analyze(std::span<const float> samples, const FrameVisitor& read) const {
  const int frames = frame_count(samples.size(), settings_);
  Fft fft(settings_.fft_size);
  for (int frame = 0; frame < frames; ++frame) {
    cut_frame(samples, frame, fft.signal());
    fft.forward();
    read(frame, fft.spectrum());
  }
}

std::vector<float> Stft::resynthesize(std::span<const float> samples, const FrameVisitor& edit) const {
  const auto frames = static_cast<int>(samples.size() / settings_.hop_size);
  Fft fft(settings_.fft_size);
  return synthesize(frames, [&](int frame, std::span<std::complex<float>> spectrum) {
    cut_frame(samples, frame, fft.signal());
    fft.forward();
    std::ranges::copy(fft.spectrum(), spectrum.begin());
    edit(frame, spectrum);
  });
}

std::vector<float> Stft::synthesize(int frames, const FrameVisitor& write) const {
  const int size = settings_.fft_size;
  const std::int64_t count = std::int64_t{frames} * settings_.hop_size;
  std::vector<float> samples(count);
  std::vector<float> weights(count);
  Fft fft(size);
  const std::span<const float> signal = fft.signal();
  for (int frame = 0; frame < frames; ++frame) {
    write(frame, fft.spectrum());
    fft.inverse();
    const auto add = [&](int index, std::int64_t position) {
      samples[position] += signal[index] * window_[index];
      weights[position] += window_[index] * window_[index];
    };
    const std::int64_t start = start_of(frame);
    if (start >= 0 && start + size <= count) {
      for (int index = 0; index < size; ++index) add(index, start + index);
    } else {
      for (int index = 0; index < size; ++index) add(index, mirrored(start + index, count));
    }
  }
  // Where windows barely overlap, fade out rather than amplify what little they let through.
  constexpr float kSmallestWeight = 0.01F;
  for (std::int64_t index = 0; index < count; ++index) {
    samples[index] /= std::max(weights[index], kSmallestWeight) * static_cast<float>(size);
  }
  return samples;
}

}  // namespace tacodca::audio
