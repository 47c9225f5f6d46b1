#pragma once

#include "ops/torch.h"

namespace tacodca::model {

/// Frequencies from 0 to half the sample rate, evenly spaced in log(1 + hz / 1000), which is a mel scale.
/// `points_to_8_khz` sets the spacing, so that it is the same at any rate. Returns [points], in hertz.
Tensor mel_spaced_hz(int points_to_8_khz, int sample_rate);

/// [size / 2 + 1], in hertz.
Tensor bin_hz(int fft_size, int sample_rate);

/// The matrix [from, to] that interpolates values linearly from one rising grid to another.
Tensor interpolation(const Tensor& from, const Tensor& to);

/// The least size from `samples` up for which an FFT is quick.
int quick_fft_size(double samples);

}  // namespace tacodca::model
