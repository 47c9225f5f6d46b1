#include "attention/gmm/gmm.h"

#include <numbers>

#include "tacodca/amp.h"
#include "tests/support/tensors.h"

namespace tacodca::attention {
namespace {

/// Its outputs are its bias, whatever the query.
Gmm with_bias(const Tensor& bias) {
  return Gmm({at::zeros({4, 2}), at::zeros({4}), at::zeros({bias.size(0), 4}), bias});
}

TEST(Gmm, StartsAsAUnitGaussianInAnyPrecisionAndPutsNothingOnPadding) {
  const amp::Autocast autocast(amp::Precision::kBf16);
  const Gmm gmm = with_bias(initial_gmm_bias(5));
  const Memory memory{at::eye(40).expand({2, 40, 40}), {40, 6}};
  State state = gmm.initial(memory);
  for (int step = 0; step < 7; ++step) state = gmm.step(at::zeros({2, 2}), state, memory);
  const Tensor expected = ((at::arange(40) - 7).square() / -2.0).exp() / std::sqrt(2 * std::numbers::pi);
  EXPECT_TRUE(testing::close(state.alignment[0], expected, 1e-5));
  EXPECT_TRUE(testing::close(state.context[1], expected * (at::arange(40) < 6), 1e-5));
}

TEST(Gmm, AWindowKeepsTheMeanPreciseAtTokenSixteenThousand) {
  const Gmm gmm = with_bias(at::tensor({0.0F, 2.0F, 0.0F}));
  const auto advance = at::softplus(at::tensor(2.0F)).item<double>();
  const Memory window{at::zeros({1, 32, 1}), {32}};
  State state = gmm.initial(window);
  std::int64_t first_token = 0;
  int steps = 0;
  for (; first_token < 16'000; ++steps) {
    state = gmm.step(at::zeros({1, 2}), state, window);
    if (state.alignment.argmax().item<int>() <= 16) continue;
    gmm.shift_window(state, 0, 32, 8);
    first_token += 8;
  }
  EXPECT_NEAR(static_cast<double>(first_token) + state.carried[0].item<double>(), steps * advance, 0.01);
}

}  // namespace
}  // namespace tacodca::attention
