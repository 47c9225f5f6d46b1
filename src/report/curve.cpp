#include "report/curve.h"

#include <algorithm>
#include <cmath>

namespace tacodca::report {
namespace {

void pool(Curve::Bucket& into, const Curve::Bucket& other) {
  into = {.first_step = std::min(into.first_step, other.first_step),
          .last_step = std::max(into.last_step, other.last_step),
          .count = into.count + other.count,
          .sum = into.sum + other.sum,
          .low = std::min(into.low, other.low),
          .high = std::max(into.high, other.high)};
}

}  // namespace

void Curve::add(std::int64_t step, double value) {
  if (step < 0 || !std::isfinite(value)) return;
  const Bucket point{step, step, 1, value, value, value};
  // Steps come in order, so the place is at the end.
  auto after = buckets_.end();
  while (after != buckets_.begin() && slot_of(after[-1]) > slot_of(point)) --after;
  if (after != buckets_.begin() && slot_of(after[-1]) == slot_of(point)) {
    pool(after[-1], point);
  } else {
    buckets_.insert(after, point);
  }
  while (buckets_.size() > kMaxBuckets) widen();
}

void Curve::widen() {
  ++log2_width_;
  std::vector<Bucket> wider;
  for (const Bucket& bucket : buckets_) {
    if (!wider.empty() && slot_of(wider.back()) == slot_of(bucket)) {
      pool(wider.back(), bucket);
    } else {
      wider.push_back(bucket);
    }
  }
  buckets_ = std::move(wider);
}

}  // namespace tacodca::report
