#include "ops/fourier.h"

#include "tests/support/tensors.h"

namespace tacodca::ops {
namespace {

void expect_same_with_gradient(const Tensor& actual, const Tensor& expected, const Tensor& input) {
  EXPECT_TRUE(testing::close(actual, expected));
  const Tensor upstream = at::randn_like(expected);
  EXPECT_TRUE(testing::close(torch::autograd::grad({actual}, {input}, {upstream})[0],
                             torch::autograd::grad({expected}, {input}, {upstream})[0]));
}

TEST(Fourier, MatchesLibTorchAtAnySizeAndHop) {
  at::manual_seed(1);
  for (const auto& [size, hop, samples] :
       {std::array{16, 8, 64}, {16, 8, 16}, {20, 6, 55}, {12, 12, 40}, {24, 5, 25}, {2, 1, 7}}) {
    SCOPED_TRACE(::testing::Message() << size << ", " << hop << ", " << samples);
    const Tensor sound = at::randn({3, samples}).requires_grad_(), window = at::rand({size});
    expect_same_with_gradient(stft(sound, window, hop),
                              at::view_as_real(at::fft_rfft(sound.unfold(1, size, hop) * window)), sound);
    const Tensor frames = at::randn({3, 4, size}).requires_grad_();
    expect_same_with_gradient(overlap_add(frames, hop),
                              at::unfold_backward(frames, {3, 3 * hop + size}, 1, size, hop), frames);
  }
}

}  // namespace
}  // namespace tacodca::ops
