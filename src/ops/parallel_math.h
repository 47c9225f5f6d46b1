#pragma once

// Without MKL, LibTorch computes FFTs on one thread, and leaves matmuls to OpenBLAS. Its threads wait for
// each other by spinning, so beside a busy process two are slower than one. Both kinds of work are divided
// here instead, in such a way that the result does not depend on the number of threads.

#include "ops/torch.h"

namespace tacodca::ops {

/// Applies to the whole process, and does nothing if LibTorch has another BLAS.
void limit_openblas_to_one_thread();

/// at::bmm in FP32, without autograd.
Tensor parallel_bmm(const Tensor& left, const Tensor& right);

/// Overwrites each symmetric matrix with its eigenvectors, as columns. Each tensor is [count, size, size], on
/// the host.
void replace_with_eigenvectors(const std::vector<Tensor>& batches);

/// at::fft_rfft of FP32 signals along the last of two or more dimensions, which is padded with zeros to
/// `size`.
Tensor parallel_rfft(const Tensor& signals, std::int64_t size);
/// at::fft_irfft along the last of two or more dimensions. The result is not divided by `size`, which is
/// even. The imaginary parts at 0 Hz and at the Nyquist frequency are ignored.
Tensor parallel_irfft(const Tensor& spectra, std::int64_t size);

}  // namespace tacodca::ops
