#include "ops/step_layout.h"

#include <algorithm>
#include <numeric>
#include <stdexcept>

namespace tacodca::ops {

StepLayout::StepLayout(std::vector<std::int64_t> lengths)
    : lengths_(std::move(lengths)), order_(lengths_.size()), ranks_(lengths_.size()), first_rows_{0} {
  if (lengths_.empty() || std::ranges::min(lengths_) < 1) {
    throw std::invalid_argument("a step layout needs at least one sequence, and none may be empty");
  }
  std::iota(order_.begin(), order_.end(), 0);
  std::ranges::stable_sort(order_, std::greater{}, [&](std::int64_t sequence) { return lengths_[sequence]; });
  for (std::int64_t rank = 0; rank < sequences(); ++rank) ranks_[order_[rank]] = rank;

  std::int64_t still_running = sequences();
  for (std::int64_t step = 0; step < lengths_[order_[0]]; ++step) {
    while (lengths_[order_[still_running - 1]] <= step) --still_running;
    first_rows_.push_back(first_rows_.back() + still_running);
  }
}

}  // namespace tacodca::ops
