#pragma once

#include <gtest/gtest.h>

#include "ops/ragged.h"

namespace tacodca::testing {

/// Whether the largest difference is within `tolerance` of the largest expected value. NaN never is.
inline ::testing::AssertionResult close(const Tensor& actual, const Tensor& expected,
                                        double tolerance = 1e-4) {
  if (actual.sizes() != expected.sizes()) {
    return ::testing::AssertionFailure() << "shape " << actual.sizes() << " is not " << expected.sizes();
  }
  const auto difference = (actual.cpu().to(at::kDouble) - expected.cpu()).abs().max().item<double>();
  const auto size = expected.abs().max().item<double>();
  if (difference <= tolerance * (size + 0.01)) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << "differs by " << difference << " in values up to " << size;
}

inline ops::Ragged ragged(const std::vector<std::int64_t>& lengths) {
  ops::Ragged result;
  for (const std::int64_t length : lengths) result.append(length);
  return result;
}

inline bool finite(const Tensor& tensor) { return at::isfinite(tensor).all().item<bool>(); }

}  // namespace tacodca::testing
