#include "backend/block_executor.h"

#include "backend/dispatch.h"
#include "backend/kernels/dca_step.h"
#include "backend/kernels/lstm_cell.h"
#include "tests/backend/random_dca.h"
#include "tests/support/emulated_block.h"

namespace tacodca::kernels {
namespace {

using RealBlock = testing::EmulatedBlock<512, 32>;
using SmallBlock = testing::EmulatedBlock<16, 4>;

/// One step of DCA with random inputs, forward and then backward.
struct DcaCase {
  testing::Arrays arrays;
  DcaModel model;
  DcaRow row{};
  DcaGradients grad{};

  DcaCase(const DcaModel& sizes, int tokens) : model(testing::random_model(sizes, arrays)) {
    float* logs = arrays.random(tokens, 2);
    float* weights = arrays.filled(tokens);
    for (int token = 0; token < tokens; ++token) weights[token] = std::exp(logs[token] -= 6);
    row = {tokens,
           arrays.random(tokens * model.memory_width),
           logs,
           weights,
           arrays.random(model.width),
           arrays.filled(tokens, NAN),
           arrays.filled(tokens, NAN),
           arrays.filled(model.memory_width, NAN)};
    grad = testing::with_weight_gradients(
        {arrays.transposed(row.memory, tokens, model.memory_width, padded_tokens(tokens)),
         padded_tokens(tokens), arrays.random(model.memory_width), arrays.random(tokens),
         arrays.random(tokens)},
        model, 1, 1, arrays);
  }

  int scratch_floats() const { return static_cast<int>(DcaScratch(model, row.tokens).size); }

  void run_on_simd() const {
    std::vector<float> scratch(scratch_floats());
    cpu_kernels().dca_forward(model, row, scratch.data());
    cpu_kernels().dca_backward(model, row, grad, scratch.data());
  }

  template <class Block>
  void run_on(Block& block) const {
    const BlockExecutor executor(block);
    const auto kernel = [&] { return DcaKernel(executor, model, row, block.shared() + kReductionFloats); };
    block.run(kReductionFloats + scratch_floats(), [&] { kernel().forward(); });
    block.run(kReductionFloats + scratch_floats(), [&] { kernel().backward(grad); });
  }
};

template <class Block>
::testing::AssertionResult dca_matches_simd(Block block, const DcaModel& sizes, int tokens) {
  const DcaCase expected(sizes, tokens), actual(sizes, tokens);
  expected.run_on_simd();
  actual.run_on(block);
  return actual.arrays.close_to(expected.arrays, 2e-4F);
}

TEST(BlockExecutor, RunsDcaAtFullSizeAsSimdDoes) {
  EXPECT_TRUE(dca_matches_simd(RealBlock(), {128, 8, 8, 21, 11, 512, 2 * kNoMass}, 100));
}

TEST(BlockExecutor, RunsDcaOnMoreTokensThanThreads) {
  EXPECT_TRUE(dca_matches_simd(RealBlock(), {9, 2, 1, 5, 3, 7, 2 * kNoMass}, 700));
}

TEST(BlockExecutor, RunsDcaOfAnyShapeInAnyOrder) {
  std::mt19937 random(1);
  const auto up_to = [&](int most) { return 1 + static_cast<int>(random() % most); };
  for (int trial = 0; trial < 25; ++trial) {
    const DcaModel sizes{up_to(20),
                         up_to(4),
                         up_to(4),
                         2 * up_to(12) - 1,
                         1 + up_to(12),
                         up_to(30),
                         trial % 2 ? -5.0F : 2 * kNoMass};
    EXPECT_TRUE(dca_matches_simd(SmallBlock(trial), sizes, trial < 3 ? 1 : up_to(50))) << "trial " << trial;
  }
}

/// Leaves out the barrier of one number, counted through the forward pass.
struct CarelessBlock : SmallBlock {
  int left_out;
  mutable std::array<int, kThreads> passed{};
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): the executor is a template.
  void barrier() const {
    if (passed[thread()]++ != left_out) SmallBlock::barrier();
  }
};

TEST(EmulatedBlock, ShowsAMissingBarrier) {
  const DcaModel sizes{14, 3, 3, 21, 11, 10, 2 * kNoMass};
  EXPECT_TRUE(dca_matches_simd(CarelessBlock{SmallBlock(), -1}, sizes, 30));
  constexpr int kAfterTheDynamicFilters = 6;
  EXPECT_FALSE(dca_matches_simd(CarelessBlock{SmallBlock(), kAfterTheDynamicFilters}, sizes, 30));
}

TEST(EmulatedBlock, RefusesABarrierThatNotAllReach) {
  SmallBlock block;
  EXPECT_THROW(block.run(0, [&] { block.thread() < 4 ? block.barrier() : void(); }), std::logic_error);
}

TEST(BlockExecutor, RunsTheLstmCellAsSimdDoes) {
  for (const int width : {1, 33, 1024}) {
    testing::Arrays expected, actual;
    const auto make = [&](testing::Arrays& a) {
      return std::tuple(
          LstmCell{width, a.random(width), a.random(width), a.random(width), a.random(4 * width, 3)},
          LstmOutputs{a.filled(width, NAN), a.filled(width, NAN)},
          LstmGradients{a.random(width), a.random(width), a.random(width)});
    };
    const auto on_simd = make(expected);
    cpu_kernels().lstm_forward(get<0>(on_simd), get<1>(on_simd));
    cpu_kernels().lstm_backward(get<0>(on_simd), get<2>(on_simd));
    const auto on_block = make(actual);
    RealBlock block;
    block.run(0, [&] { lstm_forward(BlockExecutor(block), get<0>(on_block), get<1>(on_block)); });
    block.run(0, [&] { lstm_backward(BlockExecutor(block), get<0>(on_block), get<2>(on_block)); });
    EXPECT_TRUE(actual.close_to(expected, 1e-5F));
  }
}

}  // namespace
}  // namespace tacodca::kernels
