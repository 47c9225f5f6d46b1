#include "backend/block_executor.h"

#include "backend/dispatch.h"
#include "backend/kernels/attention_step.h"
#include "backend/kernels/cells.h"
#include "tests/backend/random_attention.h"
#include "tests/support/emulated_block.h"

namespace tacodca::kernels {
namespace {

using RealBlock = testing::EmulatedBlock<512, 32>;
using SmallBlock = testing::EmulatedBlock<16, 4>;

using testing::dca_sizes;

/// One step of attention with random inputs, forward and then backward.
struct AttentionCase {
  testing::Arrays arrays;
  std::int64_t tokens;
  AttentionPlan plan;
  AttentionRow row;
  AttentionGradients grad;

  AttentionCase(const AttentionModel& sizes, int length)
      : tokens(length),
        plan(testing::random_plan(sizes, {&tokens, 1}, 1, arrays)),
        row(plan.row_of(0, 0, -1)),
        grad(plan.gradients_of(0, 0)) {}

  int scratch_size() const { return static_cast<int>(scratch_floats(plan.model, row.tokens)); }

  void run_on_simd() const {
    std::vector<float> scratch(scratch_size(), NAN);
    cpu_kernels().attention_forward(plan.model, row, scratch.data());
    cpu_kernels().attention_backward(plan.model, row, grad, scratch.data());
  }

  template <class Block>
  void run_on(Block& block) const {
    const BlockExecutor executor(block);
    const auto scratch = [&] { return block.shared() + kReductionFloats; };
    block.run(kReductionFloats + scratch_size(),
              [&] { attention_forward(executor, plan.model, row, scratch()); });
    block.run(kReductionFloats + scratch_size(),
              [&] { attention_backward(executor, plan.model, row, grad, scratch()); });
  }
};

template <class Block>
::testing::AssertionResult matches_simd(Block block, const AttentionModel& sizes, int tokens) {
  const AttentionCase expected(sizes, tokens), actual(sizes, tokens);
  expected.run_on_simd();
  actual.run_on(block);
  return actual.arrays.close_to(expected.arrays, 2e-4F);
}

TEST(BlockExecutor, RunsEachAttentionAtFullSizeAsSimdDoes) {
  EXPECT_TRUE(matches_simd(RealBlock(), dca_sizes({128, 8, 8, 21, 11, 2 * kNoMass}, 512), 100));
  EXPECT_TRUE(matches_simd(
      RealBlock(), {.kind = AttentionKind::kGmm, .width = 128, .memory_width = 512, .gmm = {5}}, 100));
  EXPECT_TRUE(matches_simd(
      RealBlock(),
      {.kind = AttentionKind::kLocation, .width = 128, .memory_width = 512, .location = {32, 31}}, 100));
}

TEST(BlockExecutor, RunsEachAttentionOnMoreTokensThanThreads) {
  for (const AttentionModel& sizes : testing::kSmallAttentions)
    EXPECT_TRUE(matches_simd(RealBlock(), sizes, 700));
}

TEST(BlockExecutor, RunsEachAttentionOfAnyShapeInAnyOrder) {
  std::mt19937 random(1);
  const auto up_to = [&](int most) { return 1 + static_cast<int>(random() % most); };
  for (int trial = 0; trial < 25; ++trial) {
    AttentionModel sizes = dca_sizes(
        {up_to(20), up_to(4), up_to(4), 2 * up_to(12) - 1, 1 + up_to(12), trial % 2 ? -5.0F : 2 * kNoMass},
        1 + 7 * trial % 30);
    sizes.gmm = {up_to(20)};
    sizes.location = {up_to(6), 2 * up_to(18) - 1, trial % 2 == 1};
    for (const AttentionKind kind : {AttentionKind::kDca, AttentionKind::kGmm, AttentionKind::kLocation}) {
      sizes.kind = kind;
      EXPECT_TRUE(matches_simd(SmallBlock(trial), sizes, trial < 3 ? 1 : up_to(50))) << "trial " << trial;
    }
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
  const AttentionModel sizes = dca_sizes({14, 3, 3, 21, 11, 2 * kNoMass}, 10);
  EXPECT_TRUE(matches_simd(CarelessBlock{SmallBlock(), -1}, sizes, 30));
  constexpr int kAfterTheDynamicFilters = 6;
  EXPECT_FALSE(matches_simd(CarelessBlock{SmallBlock(), kAfterTheDynamicFilters}, sizes, 30));
}

TEST(EmulatedBlock, RefusesABarrierThatNotAllReach) {
  SmallBlock block;
  EXPECT_THROW(block.run(0, [&] { block.thread() < 4 ? block.barrier() : void(); }), std::logic_error);
}

TEST(BlockExecutor, RunsBothCellsAsSimdDoes) {
  using enum CellKind;
  for (const auto& [width, kind] :
       {std::pair(1, kLstm), {33, kLstm}, {1024, kLstm}, {1, kGru}, {33, kGru}, {1024, kGru}}) {
    testing::Arrays expected, actual;
    const auto make = [&](testing::Arrays& a) {
      return std::tuple(
          LstmCell{width, a.random(width), a.random(width), a.random(width), a.random(4 * width, 3), kind},
          LstmOutputs{a.filled(width, NAN), a.filled(width, NAN)},
          LstmGradients{a.random(width), a.random(width), a.random(width)});
    };
    const auto on_simd = make(expected);
    cpu_kernels().lstm_forward(get<0>(on_simd), get<1>(on_simd));
    cpu_kernels().lstm_backward(get<0>(on_simd), get<2>(on_simd));
    const auto on_block = make(actual);
    RealBlock block;
    block.run(0, [&] { cell_forward(BlockExecutor(block), get<0>(on_block), get<1>(on_block)); });
    block.run(0, [&] { cell_backward(BlockExecutor(block), get<0>(on_block), get<2>(on_block)); });
    EXPECT_TRUE(actual.close_to(expected, 1e-5F));
  }
}

}  // namespace
}  // namespace tacodca::kernels
