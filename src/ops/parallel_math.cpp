#include "ops/parallel_math.h"

#include <ATen/ThreadLocalState.h>

#include <mutex>

#include "ops/packed_matrix.h"

extern "C" [[gnu::weak]] void openblas_set_num_threads(int threads);

namespace tacodca::ops {
namespace {

/// parallel_for_each, with the caller's autograd and inference modes on every thread.
template <class Function>
void parallel_operations(std::int64_t count, std::int64_t multiplies_each, const Function& function) {
  const at::ThreadLocalState modes;
  parallel_for_each(count, multiplies_each, [&](std::int64_t index) {
    const at::ThreadLocalStateGuard guard(modes);
    function(index);
  });
}

/// `transform` turns each row into `width` values of `type`.
template <class Transform>
Tensor transform_rows(const Tensor& input, std::int64_t width, at::ScalarType type,
                      const Transform& transform) {
  constexpr std::int64_t kRowsAtOnce = 128;
  const Tensor rows = input.flatten(0, -2);
  if (!input.is_cpu() || input.requires_grad() || at::hasMKL() || at::get_num_threads() == 1 ||
      rows.size(0) <= kRowsAtOnce) {
    return transform(input);
  }
  const Tensor result = at::empty({rows.size(0), width}, type);
  parallel_operations((rows.size(0) - 1) / kRowsAtOnce + 1, 16 * kRowsAtOnce * width,
                      [&](std::int64_t index) {
                        const auto part = [&](const Tensor& all) {
                          return all.slice(0, index * kRowsAtOnce, (index + 1) * kRowsAtOnce);
                        };
                        part(result).copy_(transform(part(rows)));
                      });
  return result.unflatten(0, input.sizes().slice(0, input.dim() - 1));
}

}  // namespace

void limit_openblas_to_one_thread() {
  static std::once_flag once;  // The call frees buffers, so it must not meet a running product.
  if (openblas_set_num_threads != nullptr) std::call_once(once, openblas_set_num_threads, 1);
}

Tensor parallel_bmm(const Tensor& left, const Tensor& right) {
  const at::NoGradGuard no_grad;
  if (!left.is_cpu()) return at::bmm(left, right);
  Tensor result = at::empty({left.size(0), left.size(1), right.size(2)}, left.options());
  for (std::int64_t index = 0; index < left.size(0); ++index)
    PackedMatrix(right[index], {}).multiply(left[index], result[index]);
  return result;
}

void replace_with_eigenvectors(const std::vector<Tensor>& batches) {
  std::vector<Tensor> matrices;
  for (const Tensor& batch : batches) std::ranges::move(batch.unbind(), std::back_inserter(matrices));
  parallel_operations(std::ssize(matrices), /*multiplies_each=*/1'000'000, [&](std::int64_t index) {
    matrices[index].copy_(std::get<1>(at::linalg_eigh(matrices[index])));
  });
}

Tensor parallel_rfft(const Tensor& signals, std::int64_t size) {
  return transform_rows(signals, size / 2 + 1, at::kComplexFloat,
                        [&](const Tensor& rows) { return at::fft_rfft(rows, size); });
}

Tensor parallel_irfft(const Tensor& spectra, std::int64_t size) {
  Tensor hermitian = spectra;
  if (!spectra.is_cpu()) {  // Unlike the CPU's transform, cuFFT may read the end bins' imaginary parts.
    hermitian = spectra.clone();
    at::view_as_real(hermitian).select(-1, 1).slice(-1, 0, std::nullopt, size / 2).zero_();
  }
  return transform_rows(hermitian, size, at::kFloat,
                        [&](const Tensor& rows) { return at::fft_irfft(rows, size, -1, "forward"); });
}

}  // namespace tacodca::ops
