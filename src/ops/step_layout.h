#pragma once

#include <cstdint>
#include <vector>

namespace tacodca::ops {

/// Stores sequences of different lengths step by step, with no padding: all rows of step 0, then those of
/// step 1, and so on. Longer sequences come first, so those still running are always the first of a step.
class StepLayout {
 public:
  /// Every length is at least 1.
  explicit StepLayout(std::vector<std::int64_t> lengths);

  std::int64_t sequences() const { return static_cast<std::int64_t>(lengths_.size()); }
  std::int64_t steps() const { return static_cast<std::int64_t>(first_rows_.size()) - 1; }
  std::int64_t rows() const { return first_rows_.back(); }
  std::int64_t length(std::int64_t sequence) const { return lengths_[sequence]; }

  std::int64_t first_row(std::int64_t step) const { return first_rows_[step]; }
  /// The first row of every step, and then the number of rows.
  const std::vector<std::int64_t>& first_rows() const { return first_rows_; }
  std::int64_t running(std::int64_t step) const { return first_rows_[step + 1] - first_rows_[step]; }
  std::int64_t row(std::int64_t sequence, std::int64_t step) const {
    return first_rows_[step] + ranks_[sequence];
  }
  /// The sequences in the order that they have within a step.
  const std::vector<std::int64_t>& order() const { return order_; }

  /// function(sequence, step) for every row, in row order.
  template <class Function>
  auto map_rows(const Function& function) const {
    std::vector<decltype(function(0, 0))> values;
    values.reserve(rows());
    for (std::int64_t step = 0; step < steps(); ++step) {
      for (std::int64_t rank = 0; rank < running(step); ++rank)
        values.push_back(function(order_[rank], step));
    }
    return values;
  }

 private:
  std::vector<std::int64_t> lengths_;
  std::vector<std::int64_t> order_;
  std::vector<std::int64_t> ranks_;
  std::vector<std::int64_t> first_rows_;
};

}  // namespace tacodca::ops
