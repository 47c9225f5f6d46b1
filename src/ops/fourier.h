#pragma once

// Short-time Fourier transforms under autograd. LibTorch's own gradients of `unfold` and `fft_rfft` take a
// scalar loop and a complex FFT, which these avoid.

#include "ops/torch.h"

namespace tacodca::ops {

/// frames: [batch, count, size], each `hop` after the last. Returns [batch, (count - 1) * hop + size].
Tensor overlap_add(const Tensor& frames, std::int64_t hop);

/// sound: [batch, samples], of which whole frames are taken. The window's length is even.
/// Returns [batch, frames, bins, real and imaginary].
Tensor stft(const Tensor& sound, const Tensor& window, std::int64_t hop);

}  // namespace tacodca::ops
