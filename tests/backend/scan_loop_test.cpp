// Whole scans under the sanitizers. tests/gpu holds their results to the reference path.

#include "backend/scan_loop.h"

#include <cstring>

#include "backend/kernels/attention_step.h"
#include "tests/backend/random_attention.h"
#include "tests/support/emulated_accelerator.h"

namespace tacodca::kernels {
namespace {

using Emulated = testing::EmulatedAccelerator<testing::EmulatedBlock<8, 4>>;

constexpr int kWidth = 5;
constexpr AttentionModel kSizes = testing::kSmallAttentions[0];
constexpr int kOperands = kSizes.memory_width + kWidth;

class Scans {
 public:
  explicit Scans(Rounding rounding = Rounding::kNone)
      : buffers_{rounding,
                 kWidth,
                 kSizes.memory_width,
                 kSizes.width,
                 stored(4 * kWidth * kOperands, rounding),
                 stored(16 * kOperands, rounding),
                 stored(16 * 4 * kWidth, rounding),
                 kept_.random(kSizes.width * kWidth),
                 kept_.filled(16 * kWidth, NAN),
                 kept_.filled(16 * kSizes.width, NAN)},
        loop_(gpu, buffers_, &plan_) {}

  /// Forward and backward. `steps` falls.
  testing::Arrays run(const std::vector<int>& steps, const std::vector<std::int64_t>& lengths, bool graphs,
                      const AttentionModel& sizes = kSizes) {
    std::vector<std::int64_t> first_rows{0};
    for (int step = 0; step < steps[0]; ++step)
      first_rows.push_back(first_rows.back() +
                           std::ranges::count_if(steps, [&](int length) { return length > step; }));
    const auto rows = static_cast<int>(first_rows.back());
    const auto count = static_cast<int>(steps.size());

    testing::Arrays a;
    ScanPlan plan{.first_rows = first_rows.data()};
    plan.lstm = {a.random(rows * kWidth),
                 nullptr,
                 a.filled(kWidth),
                 a.random(rows * 4 * kWidth),
                 a.filled(rows * kWidth, NAN),
                 a.filled(rows * kWidth, NAN),
                 a.random(rows * kWidth),
                 a.filled(count * kWidth)};
    plan.attention = testing::random_plan(sizes, lengths, rows, a);
    plan.attention.scratch_floats = scratch_floats(sizes, plan.attention.tokens);
    std::vector<float> scratch(count * plan.attention.scratch_floats, NAN);
    plan.attention.scratch = scratch.data();
    std::memset(buffers_.operand, 0, 16 * kOperands * (buffers_.rounding == Rounding::kNone ? 4 : 2));
    for (const Direction direction : {Direction::kForward, Direction::kBackward})
      loop_.run(plan, first_rows, direction, graphs, nullptr);
    return a;
  }

  Emulated gpu;

 private:
  void* stored(int count, Rounding rounding) {
    float* values = kept_.random(count);
    if (rounding == Rounding::kNone) return values;
    std::vector<std::uint16_t>& narrow = halves_.emplace_back(count);
    for (int i = 0; i < count; ++i) narrow[i] = testing::EmulatedBlock<8, 4>::to_half(values[i], rounding);
    return narrow.data();
  }

  testing::Arrays kept_;
  std::list<std::vector<std::uint16_t>> halves_;
  ScanPlan plan_{};
  ScanBuffers buffers_;
  ScanLoop loop_;
};

TEST(ScanLoop, GraphsOfOneBatchServeOthersOfAnyLength) {
  Scans replayed;
  replayed.run({18, 2, 2, 1, 1, 1, 1, 1, 1}, {3, 1, 2, 2, 2, 2, 2, 2, 2}, true);
  EXPECT_EQ(replayed.gpu.captures, 4);
  for (const std::vector<int>& steps : {std::vector{35, 17, 1}, {1, 1, 1}, {16, 16, 15}}) {
    replayed.gpu.launches = 0;
    EXPECT_TRUE(replayed.run(steps, {4, 19, 1}, true).close_to(Scans().run(steps, {4, 19, 1}, false), 0));
    EXPECT_EQ(replayed.gpu.launches, 4 * ((steps[0] + 15) / 16))
        << "a plan and a graph for each chunk, each way";
  }
  EXPECT_EQ(replayed.gpu.captures, 4);
}

TEST(ScanLoop, ATextTooLongForSharedMemoryGivesTheSameResult) {
  for (const AttentionModel& sizes : testing::kSmallAttentions) {
    Scans cramped;
    cramped.gpu.shared_size = kReductionFloats + static_cast<int>(scratch_floats(sizes, 16));
    EXPECT_TRUE(cramped.run({4, 3, 3}, {40, 16, 17}, true, sizes)
                    .close_to(Scans().run({4, 3, 3}, {40, 16, 17}, true, sizes), 0));
  }
}

TEST(ScanLoop, TheDefaultWindowFitsTheSharedMemoryOfAnRtxCard) {
  const AttentionModel full = testing::dca_sizes({128, 8, 8, 21, 11, 2 * kNoMass}, 512);
  EXPECT_LE(4 * (kReductionFloats + scratch_floats(full, 256)), 99 * 1024);
}

TEST(ScanLoop, SixteenBitProductsDifferByRoundingOnly) {
  const testing::Arrays exact = Scans().run({5, 2}, {6, 9}, true);
  for (const Rounding rounding : {Rounding::kFloat16, Rounding::kBFloat16}) {
    const testing::Arrays rounded = Scans(rounding).run({5, 2}, {6, 9}, true);
    EXPECT_TRUE(rounded.close_to(exact, 0.03F));
    EXPECT_FALSE(rounded.close_to(exact, 1e-6F));
  }
}

}  // namespace
}  // namespace tacodca::kernels
