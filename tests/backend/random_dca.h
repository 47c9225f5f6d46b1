#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <list>
#include <random>
#include <vector>

#include "backend/arguments.h"

namespace tacodca::testing {

/// Arrays of exactly the size asked for, so that the sanitizer sees any step outside one. The same calls give
/// the same values, so two of these can be compared whole after two kernels have written to them.
class Arrays {
 public:
  float* random(std::int64_t count, float scale = 0.5F) {
    std::normal_distribution<float> normal(0, scale);
    std::vector<float>& values = all_.emplace_back(count);
    for (float& value : values) value = normal(random_);
    return values.data();
  }
  float* filled(std::int64_t count, float value = 0) { return all_.emplace_back(count, value).data(); }
  float* transposed(const float* matrix, int rows, int columns, int stride) {
    float* result = filled(std::int64_t{columns} * stride);
    for (int i = 0; i < rows * columns; ++i) result[i % columns * stride + i / columns] = matrix[i];
    return result;
  }

  /// NaN is close to nothing.
  ::testing::AssertionResult close_to(const Arrays& expected, float tolerance) const {
    int number = 0;
    auto other = expected.all_.begin();
    for (const std::vector<float>& values : all_) {
      for (std::size_t i = 0; i < values.size(); ++i) {
        if (std::abs(values[i] - (*other)[i]) <= tolerance * (1 + std::abs((*other)[i]))) continue;
        return ::testing::AssertionFailure()
               << "array " << number << "[" << i << "] is " << values[i] << ", not " << (*other)[i];
      }
      ++other, ++number;
    }
    return ::testing::AssertionSuccess();
  }

 private:
  std::mt19937 random_{7};
  std::list<std::vector<float>> all_;
};

/// Fills the pointers of a model whose sizes are set.
inline kernels::DcaModel random_model(kernels::DcaModel m, Arrays& arrays) {
  const int dynamic = m.dynamic_count * m.filter_length;
  m.log_taps = arrays.random(m.prior_length);
  m.query_bias = arrays.random(m.width);
  m.filter = arrays.random(dynamic * m.width, 0.2F);
  m.filter_transpose = arrays.transposed(m.filter, dynamic, m.width, dynamic);
  m.static_filters = arrays.random(m.static_count * m.filter_length);
  m.mix = arrays.random(m.width * (m.static_count + m.dynamic_count), 0.3F);
  m.mix_bias = arrays.random(m.width);
  m.energy = arrays.random(m.width, 0.2F);
  return m;
}

/// Room for the weights' gradients, over this many rows and sequences.
inline kernels::DcaGradients with_weight_gradients(kernels::DcaGradients grad, const kernels::DcaModel& m,
                                                   int rows, int sequences, Arrays& arrays) {
  grad.key = arrays.filled(rows * m.width, NAN);
  grad.dynamic_filters = arrays.filled(rows * m.dynamic_count * m.filter_length, NAN);
  grad.static_filters = arrays.random(sequences * m.static_count * m.filter_length);
  grad.mix = arrays.random(sequences * m.width * (m.static_count + m.dynamic_count));
  grad.mix_bias = arrays.random(sequences * m.width);
  grad.energy = arrays.random(sequences * m.width);
  return grad;
}

}  // namespace tacodca::testing
