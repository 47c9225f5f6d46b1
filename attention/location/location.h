#pragma once

// Location-sensitive attention (Chorowski et al. 2015), as in Tacotron2 (Shen et al. 2018), in plain ATen
// operations and FP32. It looks at the content of the whole text at every step, and nothing holds it to
// reading in order.

#include "attention/fused/fused_mechanism.h"

namespace tacodca::attention {

/// energy = energy_weights . tanh(query + key + mix features) + energy_bias, where a feature is a filter run
/// over the previous alignment and over the sum of all so far. W is the attention's width, F the filter
/// count, and L their (odd) length.
struct LocationWeights {
  Tensor query;          ///< [W, query width]
  Tensor key;            ///< [W, memory width]
  Tensor filters;        ///< [F, 2, L]
  Tensor mix;            ///< [W, F]
  Tensor energy;         ///< [W]
  Tensor energy_bias;    ///< [1]
  bool sigmoid = false;  ///< Normalise sigmoids of the energies instead of their exponentials.
};

class LocationSensitive : public FusedMechanism {
 public:
  explicit LocationSensitive(LocationWeights weights) : weights_(std::move(weights)) {}

  /// It carries the sum of the alignments so far, and the keys: the projected memory, which never changes.
  State initial(const Memory& memory) const override;
  State step(const Tensor& query, const State& previous, const Memory& memory) const override;

 protected:
  KernelWeights kernel_weights(int memory_width) const override;

 private:
  LocationWeights weights_;
};

}  // namespace tacodca::attention
