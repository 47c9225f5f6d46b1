#pragma once

#include <cmath>
#include <numbers>

namespace tacodca::audio {

/// A second-order filter and its state.
class Biquad {
 public:
  /// The bilinear transform of (high s^2 + band s / q + low) / (s^2 + s / q + 1), with s = 1 at `hz`.
  Biquad(double high, double band, double low, double hz, double q, int sample_rate) {
    const double k = std::tan(std::numbers::pi * hz / sample_rate);
    const double scale = 1 / (1 + k / q + k * k);
    b0_ = (high + band * k / q + low * k * k) * scale;
    b1_ = 2 * (low * k * k - high) * scale;
    b2_ = (high - band * k / q + low * k * k) * scale;
    a1_ = 2 * (k * k - 1) * scale;
    a2_ = (1 - k / q + k * k) * scale;
  }

  static Biquad high_pass(double hz, int sample_rate) {
    return {1, 0, 0, hz, 1 / std::numbers::sqrt2, sample_rate};
  }

  double operator()(double input) {
    input += 1e-25;  // In digital silence the state would otherwise decay into denormals, which are slow.
    const double output = b0_ * input + first_;
    first_ = b1_ * input + second_ - a1_ * output;
    second_ = b2_ * input - a2_ * output;
    return output;
  }

 private:
  double b0_, b1_, b2_, a1_, a2_;
  double first_ = 0;
  double second_ = 0;
};

}  // namespace tacodca::audio
