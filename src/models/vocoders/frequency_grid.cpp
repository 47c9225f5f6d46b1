#include "models/vocoders/frequency_grid.h"

#include <cmath>

namespace tacodca::model {

Tensor mel_spaced_hz(int points_to_8_khz, int sample_rate) {
  const double top = std::log1p(sample_rate / 2000.0);
  const std::int64_t gaps = std::llround((points_to_8_khz - 1) * top / std::log1p(8.0));
  return 1000 * at::linspace(0, top, std::max<std::int64_t>(gaps, 1) + 1).expm1();
}

Tensor bin_hz(int fft_size, int sample_rate) { return at::linspace(0, sample_rate / 2.0, fft_size / 2 + 1); }

Tensor interpolation(const Tensor& from, const Tensor& to) {
  const Tensor gaps = from.diff().unsqueeze(1);
  const Tensor passed = ((to - from.slice(0, 0, -1).unsqueeze(1)) / gaps).clamp(0, 1);
  const Tensor row = at::ones({1, to.size(0)});
  return -at::cat({row, passed, 0 * row}).diff(1, 0);
}

int quick_fft_size(double samples) {
  for (int unit = 4;; unit *= 2) {
    for (const int factor : {4, 5, 6}) {
      if (factor * unit >= samples) return factor * unit;
    }
  }
}

}  // namespace tacodca::model
