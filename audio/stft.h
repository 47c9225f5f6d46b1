#pragma once

#include <cmath>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "audio/settings.h"

namespace tacodca::audio {

/// Samples mirrored onto each end of a clip before it is cut into frames.
int padding_samples(const MelSettings& settings);

/// 1 + samples / hop when centred, otherwise samples / hop, which is 0 for a clip shorter than a hop.
int frame_count(std::size_t samples, const MelSettings& settings);

/// The power and the magnitude of a bin. std::abs and std::norm go through hypot(), which is several times
/// slower.
inline float power(std::complex<float> value) {
  return value.real() * value.real() + value.imag() * value.imag();
}
inline float magnitude(std::complex<float> value) { return std::sqrt(power(value)); }

/// The short-time Fourier transform with a periodic Hann window. Frames are handed over one at a time,
/// so that they stay in cache. One object can serve many threads at once.
class Stft {
 public:
  /// Gets a frame's index and its spectrum, [bins()].
  using FrameVisitor = std::function<void(int, std::span<std::complex<float>>)>;

  explicit Stft(const MelSettings& settings);

  int bins() const { return settings_.fft_size / 2 + 1; }

  /// Shows `read` the spectrum of every frame, in order.
  void analyze(std::span<const float> samples, const FrameVisitor& read) const;

  /// Has `write` fill in each spectrum, and returns the frames * hop samples that fit them best.
  std::vector<float> synthesize(int frames, const FrameVisitor& write) const;

  /// Lets `edit` change the first samples / hop spectra of a clip, and synthesizes them.
  std::vector<float> resynthesize(std::span<const float> samples, const FrameVisitor& edit) const;

 private:
  std::int64_t start_of(int frame) const;
  void cut_frame(std::span<const float> samples, int frame, std::span<float> windowed) const;

  MelSettings settings_;
  std::vector<float> window_;  ///< [fft_size]; a shorter window is centred in zeros.
};

}  // namespace tacodca::audio
