#pragma once

#include <optional>

#include "models/architectures.h"
#include "ops/linear_layer.h"

namespace tacodca::model {

/// The larger of each row and the next one in its utterance; a last row stays as it is.
Tensor max_pool(const Tensor& values, const ops::Ragged& ragged);

/// A bank of convolutions, max pooling, two projections with a residual connection, highway layers, and a
/// bidirectional GRU.
class Cbhg {
 public:
  struct Sizes {
    int inputs;
    int bank;      ///< The convolutions have 1 to this many taps.
    int channels;  ///< The width of each convolution in the bank, of the highway layers, and of each GRU.
    int projection;
  };

  Cbhg(ops::Parameters& parameters, const std::string& name, const Sizes& sizes, double dropout);

  /// Returns [ragged.rows(), 2 * channels].
  Tensor operator()(const Tensor& input, const ops::Ragged& ragged, const ops::Pass& pass) const;

 private:
  std::vector<Tensor> bank_;
  ops::BatchNorm bank_norm_;
  Tensor first_projection_;
  ops::BatchNorm first_norm_;
  Tensor second_projection_;
  ops::BatchNorm second_norm_;
  std::optional<ops::LinearLayer> to_channels_;
  std::vector<ops::LinearLayer> highways_;  // Each gives its transform, then its gate.
  SequenceLayer gru_;
};

}  // namespace tacodca::model
