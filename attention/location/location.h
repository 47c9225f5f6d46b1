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

struct LocationState {
  Tensor keys;       ///< [batch, tokens, W]: the projected memory, which never changes.
  Tensor total;      ///< [batch, tokens]
  Tensor alignment;  ///< [batch, tokens]
  Tensor context;    ///< [batch, memory width]
};

/// The state before the first step: no weight on any token, and a zero context.
LocationState initial_location_state(const Memory& memory, const LocationWeights& weights);

/// query: [rows, query width], for the first `rows` of the batch.
LocationState location_step(const Tensor& query, const LocationState& previous, const Memory& memory,
                            const LocationWeights& weights);

class LocationSensitive : public FusedMechanism {
 public:
  explicit LocationSensitive(LocationWeights weights) : weights_(std::move(weights)) {}

  State initial(const Memory& memory) const override;
  State step(const Tensor& query, const State& previous, const Memory& memory) const override;

 protected:
  KernelWeights kernel_weights(int memory_width) const override;

 private:
  LocationWeights weights_;
};

}  // namespace tacodca::attention
