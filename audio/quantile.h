#pragma once

#include <algorithm>
#include <vector>

namespace tacodca::audio {

/// The value that has `share` of the others under it; 0.5 gives the median. `values` must not be empty.
template <class Number>
Number quantile(std::vector<Number> values, double share) {
  const auto place = values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size()));
  std::ranges::nth_element(values, place);
  return *place;
}

}  // namespace tacodca::audio
