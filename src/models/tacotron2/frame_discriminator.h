#pragma once

#include <array>

#include "ops/execution_context.h"
#include "ops/parameters.h"

namespace tacodca::model {

/// Tells a speaker's recorded frames from predicted ones, by patches that span every band.
class FrameDiscriminator {
 public:
  FrameDiscriminator(int width, int speakers, std::uint64_t seed, at::Device device);

  const ops::Parameters& parameters() const { return parameters_; }

  /// segments: [batch, frames, width]; speakers: [batch]. Returns [batch, patches], which it learns to make 1
  /// for recordings and 0 for the rest.
  Tensor operator()(const Tensor& segments, const Tensor& speakers,
                    const ops::ExecutionContext& context) const;

 private:
  ops::Parameters parameters_;
  std::array<Tensor, 3> weights_;  // [out, taps * in]
  std::array<Tensor, 3> biases_;   // [speakers, 1, out]
};

}  // namespace tacodca::model
