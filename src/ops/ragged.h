#pragma once

#include <cstdint>
#include <vector>

#include "ops/device.h"

namespace tacodca::ops {

/// Where each utterance lies in a matrix that joins them end to end. The model has no padding to mask.
class Ragged {
 public:
  void append(std::int64_t length) {
    first_rows_.push_back(rows());
    lengths_.push_back(length);
  }

  std::int64_t count() const { return std::ssize(lengths_); }
  std::int64_t rows() const { return lengths_.empty() ? 0 : first_rows_.back() + lengths_.back(); }
  std::int64_t length(std::int64_t utterance) const { return lengths_[utterance]; }
  const std::vector<std::int64_t>& lengths() const { return lengths_; }
  std::int64_t row(std::int64_t utterance, std::int64_t position) const {
    return first_rows_[utterance] + position;
  }

  Tensor slice(const Tensor& matrix, std::int64_t utterance) const {
    return matrix.narrow(0, first_rows_[utterance], lengths_[utterance]);
  }

  /// function(utterance, position) for every row, in row order.
  template <class Function>
  auto map_rows(const Function& function) const {
    std::vector<decltype(function(0, 0))> values;
    values.reserve(rows());
    for (std::int64_t utterance = 0; utterance < count(); ++utterance) {
      for (std::int64_t position = 0; position < lengths_[utterance]; ++position) {
        values.push_back(function(utterance, position));
      }
    }
    return values;
  }

 private:
  std::vector<std::int64_t> lengths_;
  std::vector<std::int64_t> first_rows_;
};

/// The rows of `matrix` that `layout` (a Ragged or a StepLayout) asks for through source_row(utterance,
/// position).
template <class Layout, class Function>
Tensor gather_rows(const Tensor& matrix, const Layout& layout, const Function& source_row) {
  return matrix.index_select(0, upload(layout.map_rows(source_row), matrix.device()));
}

}  // namespace tacodca::ops
