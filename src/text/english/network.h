#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "text/english/data.h"

namespace tacodca::text::english {

/// A feed-forward network over named features, as scripts/english/network.py trains and saves it.
/// Its 8-bit weights are used where they lie.
class Network {
 public:
  explicit Network(std::string_view bytes);

  const std::vector<std::string_view>& labels() const { return labels_; }

  /// Appends the feature's embedding. All unknown features share one.
  void embed(std::string_view feature, std::vector<float>& input) const;

  /// The log probability of each label, from the embeddings of all the features in their order.
  std::vector<float> classify(std::vector<float> input) const;

 private:
  struct Matrix {
    std::size_t columns = 0;
    PackedArray<float> scales;  ///< One for each row.
    PackedArray<std::int8_t> values;
    PackedArray<float> bias;
  };

  std::vector<std::string_view> labels_;
  PackedArray<std::uint32_t> keys_;  ///< The sorted CRC-32 of each feature's name.
  Matrix embeddings_;
  std::vector<Matrix> layers_;
};

}  // namespace tacodca::text::english
