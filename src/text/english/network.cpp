#include "text/english/network.h"

#include <zlib.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

#include "text/unicode.h"

namespace tacodca::text::english {

Network::Network(std::string_view bytes) {
  ByteReader reader{bytes};
  const auto take_matrix = [&] {
    const std::size_t rows = reader.take_count();
    const std::size_t columns = reader.take_count();
    return Matrix{columns, reader.take_array<float>(rows), reader.take_array<std::int8_t>(rows * columns)};
  };
  labels_ = split(reader.take(reader.take_count()), ' ');
  keys_ = reader.take_array<std::uint32_t>(reader.take_count());
  embeddings_ = take_matrix();
  while (!reader.rest.empty()) {
    layers_.push_back(take_matrix());
    layers_.back().bias = reader.take_array<float>(layers_.back().scales.size());
  }
}

void Network::embed(std::string_view feature, std::vector<float>& input) const {
  const auto key = crc32(0, reinterpret_cast<const Bytef*>(feature.data()), feature.size());
  const auto rows = std::views::iota(std::size_t{0}, keys_.size());
  const auto found = std::ranges::partition_point(rows, [&](std::size_t row) { return keys_[row] < key; });
  const std::size_t row = found != rows.end() && keys_[*found] == key ? *found : 0;
  for (std::size_t column = 0; column < embeddings_.columns; ++column)
    input.push_back(embeddings_.scales[row] * embeddings_.values[row * embeddings_.columns + column]);
}

std::vector<float> Network::classify(std::vector<float> input) const {
  // Sums of integers are quick, and the same on every processor. 12 bits keep them from overflowing.
  constexpr float kLargestLevel = 4095;
  for (const Matrix& layer : layers_) {
    const auto [least, most] = std::ranges::minmax(input);
    const float step = std::max({-least, most, 1e-6F}) / kLargestLevel;
    std::vector<std::int16_t> levels(input.size());
    std::ranges::transform(input, levels.begin(),
                           [&](float x) { return static_cast<std::int16_t>(x / step); });
    input.resize(layer.scales.size());
    for (std::size_t row = 0; row < input.size(); ++row) {
      const auto* weights = reinterpret_cast<const std::int8_t*>(&layer.values.bytes[row * layer.columns]);
      const int sum = std::inner_product(levels.begin(), levels.end(), weights, 0);
      const float value = sum * step * layer.scales[row] + layer.bias[row];
      input[row] = &layer == &layers_.back() ? value : std::max(value, 0.0F);
    }
  }
  const float best = std::ranges::max(input);
  float total = 0;
  for (const float score : input) total += std::exp(score - best);
  const float offset = best + std::log(total);
  for (float& score : input) score -= offset;
  return input;
}

}  // namespace tacodca::text::english
