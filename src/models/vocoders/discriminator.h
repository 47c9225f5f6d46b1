#pragma once

#include <array>

#include "ops/execution_context.h"
#include "ops/parameters.h"

namespace tacodca::model {

/// Scalars, by least squares (Mao et al. 2017).
struct AdversarialLosses {
  Tensor discriminator;
  Tensor generator;  ///< With the distance between the hidden layers' values for the two sounds.
};

/// Tells recordings from a vocoder's sound by patches of their log spectrograms, at two resolutions (after
/// Jang et al. 2021). It sees single harmonics and single pulses, which a distance between mels does not.
/// Each range of frequencies has weights of its own, since a natural voice is less periodic the higher it
/// goes.
class Discriminator {
 public:
  Discriminator(int sample_rate, std::uint64_t seed, at::Device device);

  const ops::Parameters& parameters() const { return parameters_; }

  /// Both are [batch, samples].
  AdversarialLosses operator()(const Tensor& sound, const Tensor& recording) const;

 private:
  struct Resolution {
    Tensor window;
    std::int64_t ranges;
    std::int64_t patch_frames;
    std::array<Tensor, 3> weights;  // [ranges, in, out]
    std::array<Tensor, 3> biases;   // [ranges, 1, out]

    /// Each layer's output, [ranges, patches, out]. The last is the verdict.
    std::array<Tensor, 3> operator()(const Tensor& sound) const;
  };

  ops::Parameters parameters_;
  std::vector<Resolution> resolutions_;
};

}  // namespace tacodca::model
