#pragma once

#include <complex>
#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "audio/settings.h"

namespace tacodca::audio {

/// Samples mirrored onto each end of a clip before it is cut into frames.
int padding_samples(const MelSettings& settings);

/// 1 + samples / hop when centred, otherwise samples / hop, which is 0 for a clip shorter than a hop.
int frame_count(std::size_t samples, const MelSettings& settings);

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

 private:
  MelSettings settings_;
  std::vector<float> window_;  ///< [fft_size]; a shorter window is centred in zeros.
};

}  // namespace tacodca::audio
