#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace tacodca::report {

/// A value over any number of steps, in bounded memory. Neighbouring steps are pooled into buckets that keep
/// their extremes, so a spike of one step survives.
class Curve {
 public:
  static constexpr std::size_t kMaxBuckets = 800;

  struct Bucket {
    std::int64_t first_step;
    std::int64_t last_step;
    std::int64_t count;
    double sum;
    double low;
    double high;
  };

  /// Ignores a negative step, and a value that is not finite.
  void add(std::int64_t step, double value);
  /// In order of step.
  const std::vector<Bucket>& buckets() const { return buckets_; }

 private:
  void widen();
  std::int64_t slot_of(const Bucket& bucket) const { return bucket.first_step >> log2_width_; }

  std::vector<Bucket> buckets_;
  int log2_width_ = 0;
};

}  // namespace tacodca::report
