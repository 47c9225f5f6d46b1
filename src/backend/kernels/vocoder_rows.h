#pragma once

// The source-filter vocoder's work on one row, for the CPU.

#include <cmath>
#include <numbers>

#include "backend/simd_executor.h"

namespace tacodca::kernels {

template <class Executor>
class VocoderRows {
 public:
  /// A depthwise convolution, and then a layer norm without weights.
  static void convolve_and_normalise(const DepthwiseRow row, float* out) {
    constexpr float kEpsilon = 1e-5F;
    const Executor executor;
    const auto width = static_cast<float>(row.width);
    executor.each(row.width, [&](auto lane) {
      Value sum(0.0F);
      for (int tap = 0; tap < row.taps; ++tap)
        sum += lane.load(row.input + tap * row.width) * lane.load(row.weights + tap * row.width);
      lane.store(out, sum);
    });
    const Value mean(executor.sum(row.width, [&](auto lane) { return lane.load(out); }) / width);
    const float squares =
        executor.sum(row.width, [&](auto lane) { return (lane.load(out) - mean) * (lane.load(out) - mean); });
    const Value scale(1 / std::sqrt(squares / width + kEpsilon));
    executor.each(row.width, [&](auto lane) { lane.store(out, (lane.load(out) - mean) * scale); });
  }

  /// In place. The normal distribution's tail is that of Abramowitz and Stegun's 26.2.17, good to 1e-7.
  static void gelu(float* values, int count) {
    Executor().each(count, [&](auto lane) {
      const Value x = lane.load(values), size = xsimd::abs(x);
      const Value t = 1.0F / (1.0F + 0.2316419F * size);
      const Value series =
          t *
          (0.31938153F + t * (-0.356563782F + t * (1.781477937F + t * (-1.821255978F + t * 1.330274429F))));
      const Value tail = 0.39894228F * Executor::exp(-0.5F * x * x) * series;
      lane.store(values, 0.5F * (x + size) - size * tail);
    });
  }

  /// Adds the subframe's filtered spectrum to `sums`, which are complex.
  static void filter(const SubframeFilter subframe, float* sums) {
    const Bins bins(subframe);
#pragma GCC ivdep
    for (int bin = 0; bin < subframe.bins; ++bin) {
      const float real = bins.mixed(bin, 0), imaginary = bins.mixed(bin, 1);
      sums[2 * bin] += real * bins.cosine[bin] - imaginary * bins.sine[bin];
      sums[2 * bin + 1] += real * bins.sine[bin] + imaginary * bins.cosine[bin];
    }
  }

  static void filter_backward(const SubframeFilter subframe, const SubframeGradients d) {
    const Bins bins(subframe);
#pragma GCC ivdep
    for (int bin = 0; bin < subframe.bins; ++bin) {
      // The gradient, turned back by the phase. The gains are then spent, and their gradients replace them.
      const float real = d.sums[2 * bin] * bins.cosine[bin] + d.sums[2 * bin + 1] * bins.sine[bin];
      const float imaginary = d.sums[2 * bin + 1] * bins.cosine[bin] - d.sums[2 * bin] * bins.sine[bin];
      d.phase[bin] = imaginary * bins.mixed(bin, 0) - real * bins.mixed(bin, 1);
      bins.pulse_gain[bin] = real * subframe.pulses[2 * bin] + imaginary * subframe.pulses[2 * bin + 1];
      bins.noise_gain[bin] = real * subframe.noise[2 * bin] + imaginary * subframe.noise[2 * bin + 1];
    }
    gather(subframe, bins.pulse_gain, d.pulse_gain);
    gather(subframe, bins.noise_gain, d.noise_gain);
  }

 private:
  using Value = typename Executor::Value;

  /// The filter at each bin, in the subframe's scratch.
  struct Bins {
    explicit Bins(const SubframeFilter& subframe)
        : pulses(subframe.pulses),
          noise(subframe.noise),
          pulse_gain(subframe.scratch),
          noise_gain(pulse_gain + subframe.bins + kSpareBins),
          cosine(noise_gain + subframe.bins + kSpareBins),
          sine(cosine + subframe.bins + kSpareBins) {
      spread(subframe, subframe.pulse_gain, pulse_gain);
      spread(subframe, subframe.noise_gain, noise_gain);
      constexpr float kTurn = 2 * std::numbers::pi_v<float>;
      Executor().each(subframe.bins, [&](auto lane) {
        // Whole turns are taken off first, since sincos is slow on large angles.
        const Value angle = lane.load(subframe.phase);
        const auto [sines, cosines] = xsimd::sincos(angle - xsimd::nearbyint(angle * (1 / kTurn)) * kTurn);
        lane.store(cosine, cosines);
        lane.store(sine, sines);
      });
    }

    float mixed(int bin, int part) const {
      return pulses[2 * bin + part] * pulse_gain[bin] + noise[2 * bin + part] * noise_gain[bin];
    }

    const float *pulses, *noise;
    float *pulse_gain, *noise_gain, *cosine, *sine;
  };

  /// Interpolates from the points to the bins. Each gap writes whole vectors, and the next corrects the
  /// excess.
  static void spread(const SubframeFilter& subframe, const float* points, float* bins) {
    for (int gap = 0; gap + 1 < subframe.points; ++gap) {
      const Value low(points[gap]), high(points[gap + 1]);
      for (int bin = subframe.first_bins[gap]; bin < subframe.first_bins[gap + 1]; bin += Executor::kLanes) {
        const Value fraction = Value::load_unaligned(subframe.fractions + bin);
        (low * (1.0F - fraction) + high * fraction).store_unaligned(bins + bin);
      }
    }
  }

  /// The transpose of spread().
  static void gather(const SubframeFilter& subframe, const float* bins, float* points) {
    points[0] = 0;
    for (int gap = 0; gap + 1 < subframe.points; ++gap) {
      float all = 0, upper = 0;
      for (int bin = subframe.first_bins[gap]; bin < subframe.first_bins[gap + 1]; ++bin) {
        all += bins[bin];
        upper += bins[bin] * subframe.fractions[bin];
      }
      points[gap] += all - upper;
      points[gap + 1] = upper;
    }
  }
};

}  // namespace tacodca::kernels
