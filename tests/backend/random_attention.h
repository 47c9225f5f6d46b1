#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <list>
#include <random>
#include <span>
#include <vector>

#include "backend/scan_plan.h"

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

constexpr kernels::AttentionModel dca_sizes(const kernels::DcaModel& dca, int memory_width) {
  return {kernels::AttentionKind::kDca, dca.width, memory_width, dca};
}

inline constexpr std::array<kernels::AttentionModel, 3> kSmallAttentions{
    dca_sizes({6, 2, 1, 5, 4, 2 * kernels::kNoMass}, 3),
    {.kind = kernels::AttentionKind::kGmm, .width = 6, .memory_width = 3, .gmm = {2}},
    {.kind = kernels::AttentionKind::kLocation, .width = 6, .memory_width = 3, .location = {2, 5}}};

/// Fills the pointers of a model whose sizes are set, and the widths that follow from them.
inline void randomize_model(kernels::AttentionPlan& plan, Arrays& arrays) {
  const int width = plan.model.width;
  plan.carried_width = plan.tokens;
  if (plan.model.kind == kernels::AttentionKind::kGmm) {
    kernels::GmmModel& m = plan.model.gmm;
    plan.carried_width = m.components;
    plan.weight_floats = plan.output_width = 3 * m.components;
    m.query_bias = arrays.random(width);
    m.output = arrays.random(plan.output_width * width, 0.1F);
    m.output_transpose = arrays.transposed(m.output, plan.output_width, width, plan.output_width);
    m.output_bias = arrays.random(plan.output_width);
  } else if (plan.model.kind == kernels::AttentionKind::kLocation) {
    kernels::LocationModel& m = plan.model.location;
    plan.weight_floats = m.filter_count * (2 * m.filter_length + width) + width + 1;
    m.filters = arrays.random(m.filter_count * 2 * m.filter_length, 0.1F);
    m.mix = arrays.random(width * m.filter_count, 0.1F);
    m.energy = arrays.random(width, 0.2F);
    m.energy_bias = arrays.random(1);
  } else {
    kernels::DcaModel& m = plan.model.dca;
    plan.output_width = m.dynamic_count * m.filter_length;
    plan.weight_floats = m.static_count * m.filter_length + width * (m.static_count + m.dynamic_count + 2);
    m.log_taps = arrays.random(m.prior_length);
    m.query_bias = arrays.random(width);
    m.filter = arrays.random(plan.output_width * width, 0.2F);
    m.filter_transpose = arrays.transposed(m.filter, plan.output_width, width, plan.output_width);
    m.static_filters = arrays.random(m.static_count * m.filter_length);
    m.mix = arrays.random(width * (m.static_count + m.dynamic_count), 0.3F);
    m.mix_bias = arrays.random(width);
    m.energy = arrays.random(width, 0.2F);
  }
}

/// Random weights, inputs and gradients for sequences of these lengths, over `rows` in all. It has no
/// scratch.
inline kernels::AttentionPlan random_plan(const kernels::AttentionModel& sizes,
                                          std::span<const std::int64_t> lengths, int rows, Arrays& a) {
  const auto count = static_cast<int>(lengths.size());
  const auto tokens = static_cast<int>(std::ranges::max(lengths));
  const int stride = kernels::padded_tokens(tokens);
  const int memory = sizes.memory_width;
  kernels::AttentionPlan plan{.model = sizes, .tokens = tokens, .lengths = lengths.data()};
  randomize_model(plan, a);

  float* carried = a.random(count * plan.carried_width, 2);
  float* alignment = a.random(count * tokens, 0.1F);
  if (sizes.kind == kernels::AttentionKind::kDca) {
    for (int i = 0; i < count * tokens; ++i) alignment[i] = std::exp(carried[i] -= 6);
  }
  plan.first_row = {0,
                    a.random(count * tokens * memory),
                    a.random(count * sizes.width * stride),
                    stride,
                    carried,
                    alignment,
                    a.random(rows * sizes.width),
                    a.filled(rows * plan.carried_width),
                    a.filled(rows * tokens),
                    a.filled(rows * memory, NAN)};
  plan.d_first_row = {a.random(count * memory * stride),
                      nullptr,
                      a.random(rows * tokens),
                      a.random(count * plan.carried_width),
                      a.random(count * tokens),
                      a.filled(rows * sizes.width, NAN),
                      a.filled(rows * plan.output_width, NAN),
                      a.random(count * sizes.width * stride),
                      a.random(count * plan.weight_floats)};
  plan.d_contexts = a.random(rows * memory);
  return plan;
}

}  // namespace tacodca::testing
