#include "attention/autocast.h"

#include <random>

#include "ops/packed_matrix.h"
#include "tacodca/amp.h"
#include "tests/support/instruction_sets.h"
#include "tests/support/tensors.h"

namespace tacodca::attention {
namespace {

using kernels::Rounding;

using Packed = testing::InstructionSetTest;
INSTANTIATE_TEST_SUITE_P(Matmul, Packed, testing::kInstructionSets, testing::InstructionSetName());

Tensor multiply(const Tensor& left, const Tensor& right, ops::MatmulPrecision format,
                ops::Kernels path = ops::Kernels::kFused, const Tensor& bias = {}) {
  ops::ExecutionContext context{.kernels = path, .integers = format.integers};
  if (format.rounding == Rounding::kFloat16) context.precision = amp::Precision::kFp16;
  if (format.rounding == Rounding::kBFloat16) context.precision = amp::Precision::kBf16;
  return ops::matmul(left, right, context, bias);
}

Tensor autocast_linear(const Tensor& input, const Tensor& weight, ops::Kernels path) {
  return ops::linear(input, weight, autocast_context(at::kCPU, path));
}

/// Row-major, transposed, or with gaps both ways.
Tensor laid_out(std::int64_t rows, std::int64_t columns, std::uint64_t layout) {
  if (layout % 3 == 0) return at::randn({rows, columns});
  return layout % 3 == 1 ? at::randn({columns, rows}).t() : at::randn({rows, columns, 2}).select(2, 0);
}

TEST_P(Packed, MatchesPlainMatmulsInAnyShapeLayoutAndType) {
  at::manual_seed(1);
  std::mt19937 random(1);
  const std::vector<std::int64_t> sizes{1, 2, 15, 16, 17, 33, 63, 64, 65, 97, 192, 193, 400, 513, 1100};
  for (int trial = 0; trial < 45; ++trial) {
    const std::int64_t rows = sizes[trial % sizes.size()], depth = sizes[random() % sizes.size()],
                       columns = sizes[random() % 12];
    const Tensor left = laid_out(rows, depth, random()), right = laid_out(depth, columns, random());
    const Tensor bias = trial % 2 == 0 ? at::randn({columns}) : Tensor();
    for (const auto& [rounding, tolerance] :
         {std::pair(Rounding::kNone, 1e-5), std::pair(Rounding::kFloat16, 2e-3),
          std::pair(Rounding::kBFloat16, 2e-2)}) {
      EXPECT_TRUE(testing::close(multiply(left, right, {rounding}, ops::Kernels::kFused, bias),
                                 multiply(left, right, {rounding}, ops::Kernels::kReference, bias),
                                 tolerance))
          << rows << " x " << depth << " x " << columns;
    }
    EXPECT_TRUE(
        testing::close(multiply(left, right, {.integers = ops::Integers::kInt8}), at::mm(left, right), 0.05));
    EXPECT_TRUE(
        testing::close(multiply(left, right, {.integers = ops::Integers::kInt16}), at::mm(left, right), 1e-3))
        << rows << " x " << depth << " x " << columns;
  }
}

TEST_P(Packed, IntegersNeitherOverflowNorHideANonFiniteRow) {
  for (const ops::Integers integers : {ops::Integers::kInt8, ops::Integers::kInt16}) {
    for (const std::int64_t depth : {1, 7, 4096}) {
      // A row that is parallel to a column has the largest sum that there can be.
      const Tensor right = at::cat({at::full({depth, 1}, -3.0), at::eye(depth, 1)}, 1);
      const Tensor left = at::cat({1e6 * right.t(), at::zeros({1, depth}), at::full({1, depth}, NAN)});
      const Tensor result = multiply(left, right, {.integers = integers});
      EXPECT_TRUE(at::allclose(result.slice(0, 0, 3), at::mm(left, right).slice(0, 0, 3), 1e-3)) << depth;
      EXPECT_TRUE(result[3].isnan().all().item<bool>());
    }
  }
}

TEST_P(Packed, ANonFiniteRowLeavesNoTraceInOtherRowsOrLaterMatmuls) {
  for (const Rounding rounding : {Rounding::kNone, Rounding::kBFloat16}) {
    multiply(at::full({200, 600}, NAN), at::full({600, 70}, NAN), {rounding});
    const Tensor left = at::randn({70, 45});
    left[3].fill_(INFINITY);
    const Tensor finite_rows = at::isfinite(multiply(left, at::randn({45, 20}), {rounding})).all(1);
    EXPECT_EQ(finite_rows.sum().item<int>(), 69);
  }
}

TEST_P(Packed, RoundsExactlyAsTheSixteenBitTypesDo) {
  at::manual_seed(1);
  const Tensor edges = at::tensor({0.0F, 65504.0F, 65519.9F, 65520.0F, -7e4F, 3e38F, 0x1p-24F, 0x1p-25F,
                                   0x1.8p-24F, 1.00048828125F, 1.00390625F, INFINITY, -INFINITY, NAN});
  const Tensor values = at::cat({edges, at::randn({5000}) * (at::randn({5000}) * 8).exp()}).unsqueeze(1);
  for (const Rounding rounding : {Rounding::kFloat16, Rounding::kBFloat16}) {
    EXPECT_TRUE(at::allclose(multiply(values, at::ones({1, 1}), {rounding}),
                             ops::MatmulPrecision{rounding}.rounded(values), 0, 0, true));
  }
}

TEST(Matmul, AWeightUsedEightHundredTimesGetsAllOfItsGradient) {
  const Tensor weight = at::ones({1, 1}).requires_grad_();
  const amp::Autocast autocast(amp::Precision::kBf16);
  Tensor ours = at::zeros({1, 1});
  Tensor libtorchs = at::zeros({1, 1});
  for (int step = 0; step < 800; ++step) {
    ours = ours + autocast_linear(at::ones({1, 1}), weight, ops::Kernels::kFused);
    libtorchs = libtorchs + at::linear(at::ones({1, 1}), weight);
  }
  for (const Tensor& sum : {ours, libtorchs})
    EXPECT_EQ(torch::autograd::grad({sum.sum()}, {weight})[0].item<float>(), 800);
}

TEST(Matmul, Fp16OverflowsAndUnderflowsForReal) {
  const amp::Autocast autocast(amp::Precision::kFp16);
  for (const ops::Kernels path : {ops::Kernels::kFused, ops::Kernels::kReference}) {
    EXPECT_TRUE(
        std::isinf(autocast_linear(at::full({1, 1}, 300.0F), at::full({1, 1}, 300.0F), path).item<float>()));
    const Tensor weight = at::ones({1, 1}).requires_grad_();
    const auto gradient = [&](double scale) {
      return torch::autograd::grad({autocast_linear(at::ones({1, 1}), weight, path).sum() * scale},
                                   {weight})[0]
          .item<float>();
    };
    EXPECT_EQ(gradient(1e-8), 0);
    EXPECT_TRUE(std::isinf(gradient(1e5)));
  }
}

}  // namespace
}  // namespace tacodca::attention
