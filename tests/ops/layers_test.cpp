#include "ops/convolution.h"
#include "ops/matmul.h"
#include "tests/support/tensors.h"

namespace tacodca::ops {
namespace {

using testing::close;
using testing::ragged;

TEST(Convolution, MatchesLibTorchsOnEachUtteranceAlone) {
  at::manual_seed(1);
  const Ragged speech = ragged({9, 1, 2, 14});
  const Tensor input = at::randn({speech.rows(), 6}).requires_grad_();
  const Tensor weight = at::randn({5, 6, 7}).requires_grad_();
  std::vector<Tensor> alone(4);
  for (int i = 0; i < 4; ++i)
    alone[i] = at::conv1d(speech.slice(input, i).t(), weight.permute({2, 1, 0}), {}, 1, 2).t();
  const Tensor expected = at::cat(alone);
  const Tensor actual = convolve(input, weight, speech, {});
  EXPECT_TRUE(close(actual, expected));
  const Tensor upstream = at::randn_like(actual);
  const auto ours = torch::autograd::grad({actual}, {input, weight}, {upstream});
  const auto theirs = torch::autograd::grad({expected}, {input, weight}, {upstream});
  EXPECT_TRUE(close(ours[0], theirs[0]));
  EXPECT_TRUE(close(ours[1], theirs[1]));
}

TEST(BatchNorm, FusedMatchesTheReferenceWithBatchAndWithRunningStatistics) {
  at::manual_seed(1);
  const Tensor input = (3 * at::randn({23, 37}) + 1).requires_grad_(), upstream = at::randn({23, 37});
  for (const Activation activation : {Activation::kRelu, Activation::kTanh, Activation::kNone}) {
    const auto run = [&](Kernels choice) {
      Parameters parameters(1, at::kCPU);
      const BatchNorm layer(parameters, "n", 37, activation, 0.3);
      std::vector<Tensor> leaves = tensors_of(parameters.weights()),
                          results = tensors_of(parameters.statistics());
      leaves.push_back(input);
      for (const bool frozen : {false, true}) {
        const Tensor output = layer(input, ragged({20, 3}), {{.kernels = choice}, true, {1, 2}, frozen});
        results.push_back(output);
        std::ranges::move(torch::autograd::grad({output}, leaves, {upstream}), std::back_inserter(results));
      }
      return results;
    };
    const std::vector<Tensor> fused = run(Kernels::kFused), reference = run(Kernels::kReference);
    for (std::size_t i = 0; i < fused.size(); ++i) EXPECT_TRUE(close(fused[i], reference[i])) << i;
  }
}

TEST(ConvolutionBlock, RecomputingWhatPassesBetweenBlocksChangesNoGradient) {
  at::manual_seed(1);
  Parameters parameters(1, at::kCPU);
  const std::array blocks{ConvolutionBlock(parameters, "a", 6, 19, Activation::kTanh, 0.5),
                          ConvolutionBlock(parameters, "b", 19, 19, Activation::kRelu, 0.2),
                          ConvolutionBlock(parameters, "c", 19, 4, Activation::kNone, 0)};
  const Ragged speech = ragged({20, 3});
  const Tensor input = at::randn({23, 6}), upstream = at::randn({23, 4});
  for (const amp::Precision precision : {amp::Precision::kFp32, amp::Precision::kBf16}) {
    const Pass pass{{.precision = precision}, true, {1, 2}};
    const auto gradients = [&](const Tensor& output) {
      return torch::autograd::grad({output}, tensors_of(parameters.weights()), {upstream});
    };
    Tensor one_by_one = input;
    for (const ConvolutionBlock& block : blocks) one_by_one = block(one_by_one, speech, pass);
    const auto kept = gradients(one_by_one);
    const auto recomputed = gradients(ConvolutionBlock::in_turn(blocks, input, speech, pass));
    for (std::size_t i = 0; i < kept.size(); ++i) EXPECT_TRUE(recomputed[i].equal(kept[i])) << i;
  }
}

TEST(MixedPrecision, LayersLetGoOfTheirFp32InputAndGiveTheSameGradients) {
  at::manual_seed(1);
  Parameters parameters(1, at::kCPU);
  const BatchNorm batch_norm(parameters, "n", 6, Activation::kTanh, 0);
  const Tensor leaf = at::randn({9, 6}).requires_grad_(), weight = at::randn({6, 6}).requires_grad_();
  const Tensor upstream = at::randn({9, 6});
  for (const bool normalizes : {false, true}) {
    const auto run = [&](amp::Precision precision) {
      const ExecutionContext context{.precision = precision};
      Tensor input = 2 * leaf;
      const Tensor output = normalizes ? batch_norm(input, ragged({9}), {context, true, {1, 2}})
                                       : linear(input, weight, context);
      const auto storage = input.storage().getWeakStorageImpl();
      input.reset();
      EXPECT_EQ(storage.expired(), precision != amp::Precision::kFp32);
      return torch::autograd::grad({output}, {normalizes ? leaf : weight}, {upstream})[0];
    };
    const Tensor exact = run(amp::Precision::kFp32);
    EXPECT_TRUE(close(run(amp::Precision::kFp16), exact, 3e-3));
    EXPECT_TRUE(close(run(amp::Precision::kBf16), exact, 3e-2));
  }
}

TEST(MixedPrecision, ALinearLayerMayTakeAndGiveSixteenBits) {
  at::manual_seed(1);
  for (const amp::Precision precision : {amp::Precision::kBf16, amp::Precision::kFp16}) {
    const ExecutionContext context{.precision = precision};
    const at::ScalarType narrow = context.saved_type();
    // More rows, and more outputs, than are widened at a time.
    const Tensor input = at::randn({801, 7}, narrow).requires_grad_(),
                 upstream = at::randn({801, 390}, narrow);
    const Tensor weight = at::randn({390, 7}).requires_grad_(), bias = at::randn({390}).requires_grad_();
    const auto run = [&](at::ScalarType type) {
      const Tensor output = linear(input.to(type), weight, context, bias, type);
      EXPECT_EQ(output.scalar_type(), type);
      std::vector<Tensor> results =
          torch::autograd::grad({output}, {input, weight, bias}, {upstream.to(type)});
      results.push_back(output.to(narrow));
      return results;
    };
    const std::vector<Tensor> ours = run(narrow), wide = run(at::kFloat);
    for (std::size_t i = 0; i < wide.size(); ++i) EXPECT_TRUE(close(ours[i], wide[i], 1e-6)) << i;
  }
}

TEST(Dropout, DropsItsShareIndependentlyAtEachPlace) {
  const Pass pass{{}, true, {1, 2}};
  const Tensor mask = Dropout("here", 0.3).mask(pass, ragged({300, 300}), 256);
  const auto dropped_in_both = [](const Tensor& a, const Tensor& b) {
    return ((a == 0) & (b == 0)).to(at::kDouble).mean().item<double>();
  };
  EXPECT_NEAR(mask.mean().item<double>(), 1, 0.01);
  EXPECT_NEAR(dropped_in_both(mask, mask), 0.3, 0.005);
  for (const Tensor& other : {mask.roll(1, 0), mask.roll(1, 1), mask.roll(300, 0),
                              Dropout("there", 0.3).mask(pass, ragged({300, 300}), 256)}) {
    EXPECT_NEAR(dropped_in_both(mask, other), 0.09, 0.005);
  }
}

TEST(Dropout, TheGradientGetsTheSameMask) {
  const Pass pass{{}, true, {1, 2}};
  const Dropout dropout("here", 0.5);
  const Tensor values = at::randn({7, 33}).requires_grad_();
  const Tensor gradient = torch::autograd::grad({dropout(values, pass, ragged({3, 4})).sum()}, {values})[0];
  EXPECT_TRUE(at::equal(gradient, dropout.mask(pass, ragged({3, 4}), 33)));
}

}  // namespace
}  // namespace tacodca::ops
