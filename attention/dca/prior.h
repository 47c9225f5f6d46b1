#pragma once

#include <vector>

#include "backend/arguments.h"

namespace tacodca::attention {

/// Where attention may go next before the network has its say: forward only, by a few tokens.
struct Prior {
  std::vector<float> log_taps;  ///< Log-probability of advancing by 0, 1, 2... tokens.
  float log_floor = 2 * kernels::kNoMass;
};

/// Beta-binomial taps (Battenberg et al. 2020), whose mean advance is (length - 1) * alpha / (alpha + beta)
/// tokens a step. A `floor` above zero gives every token that much probability, as voices trained by Coqui
/// TTS expect.
Prior beta_binomial_prior(int length, double alpha, double beta, double floor = 0);

}  // namespace tacodca::attention
