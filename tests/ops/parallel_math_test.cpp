#include "ops/parallel_math.h"

#include "tests/support/tensors.h"

namespace tacodca::ops {
namespace {

TEST(ParallelBmm, MatchesLibTorchAndDoesNotDependOnTheThreads) {
  at::manual_seed(1);
  limit_openblas_to_one_thread();
  const int threads = at::get_num_threads();
  for (const auto& [batch, rows, depth, columns] :
       {std::array{1, 1, 1, 1}, {3, 600, 70, 40}, {2, 40, 70, 513}, {2, 256, 9, 256}, {2, 0, 3, 4}}) {
    SCOPED_TRACE(::testing::Message() << batch << ", " << rows << ", " << depth << ", " << columns);
    const Tensor left = at::randn({batch, depth, rows}).requires_grad_().mT();
    const Tensor right = at::randn({depth, batch, columns}).transpose(0, 1);
    at::set_num_threads(1);
    const Tensor alone = parallel_bmm(left, right);
    at::set_num_threads(3);
    EXPECT_TRUE(at::equal(parallel_bmm(left, right), alone));
    EXPECT_TRUE(at::allclose(alone, at::bmm(left, right), 1e-4, 1e-4));
  }
  at::set_num_threads(threads);
}

TEST(ParallelFft, EqualsLibTorchOnSeveralThreadsAndInInferenceMode) {
  at::manual_seed(1);
  const int threads = at::get_num_threads();
  at::set_num_threads(3);
  const c10::InferenceMode inference;
  for (const std::int64_t rows : {1, 64, 65, 301}) {
    const Tensor signals = at::randn({2, rows, 90});
    const Tensor spectra = parallel_rfft(signals, 96);
    EXPECT_TRUE(at::equal(spectra, at::fft_rfft(signals, 96))) << rows;
    EXPECT_TRUE(at::equal(parallel_irfft(spectra, 96), at::fft_irfft(spectra, 96, -1, "forward"))) << rows;
  }
  at::set_num_threads(threads);
}

}  // namespace
}  // namespace tacodca::ops
