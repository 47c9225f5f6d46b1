#include "tacodca/amp.h"

#include "tests/support/tensors.h"

namespace tacodca::amp {
namespace {

/// Somebody else's model: two weights, whose gradients a test chooses.
class Supervised : public ::testing::Test {
 protected:
  Inspection step(double first, double second = 0.1, double loss = 1) {
    for (const Tensor& weight : weights) weight.mutable_grad().reset();
    supervisor.scaled((weights[0] * first + weights[1] * second).sum()).backward();
    return supervisor.inspect(loss, weights);
  }
  double gradient(int index) const { return weights[index].grad().item<double>(); }

  std::vector<Tensor> weights{at::ones({1}).requires_grad_(), at::ones({1}).requires_grad_()};
  Supervisor supervisor{.precision = Precision::kFp16};
};

TEST_F(Supervised, ReportsUnscaledNormsAndUnscalesBeforeClipping) {
  const Inspection seen = step(3, 4);
  EXPECT_EQ(seen.loss_scale, 65536);
  EXPECT_NEAR(seen.norm, 5, 1e-6);
  EXPECT_NEAR(seen.norms[0], 3, 1e-6);
  EXPECT_NEAR(gradient(0), 0.6, 1e-6);
  EXPECT_NEAR(gradient(1), 0.8, 1e-6);
}

TEST_F(Supervised, ClipsASpikeThatALouderWeightWouldHide) {
  for (int i = 0; i < 20; ++i) step(0.001, 0.5);
  step(0.05, 0.5);
  EXPECT_NEAR(gradient(0), 0.002, 1e-6);
  EXPECT_NEAR(gradient(1), 0.5, 1e-6);
}

TEST_F(Supervised, LetsAGradientThatStaysLargerThroughInTheEnd) {
  step(0.001);
  for (int i = 0; i < 300; ++i) step(0.1);
  EXPECT_NEAR(gradient(0), 0.1, 1e-6);
}

TEST_F(Supervised, AnOverflowHalvesTheScaleAndMovesNoRunningMean) {
  step(0.2);
  const Supervisor before = supervisor;
  EXPECT_EQ(step(INFINITY, 0.3, 2).fault, Fault::kOverflow);
  EXPECT_EQ(supervisor.loss_scale(), 32768);
  EXPECT_EQ(supervisor.typical_norms, before.typical_norms);
  EXPECT_EQ(supervisor.guard.mean_loss, before.guard.mean_loss);
  EXPECT_FALSE(step(0.2).skipped());
  EXPECT_NEAR(gradient(0), 0.2, 1e-6);
}

TEST_F(Supervised, TheScaleGrowsAfterCleanSteps) {
  for (int i = 1; i < LossScaler::kGrowthSteps; ++i) step(0.1);
  EXPECT_EQ(supervisor.loss_scale(), 65536);
  step(0.1);
  EXPECT_EQ(supervisor.loss_scale(), 131072);
}

TEST_F(Supervised, TheScaleStopsAtItsFloorAndThenTheRunHasDiverged) {
  for (int i = 0; i < 16; ++i) EXPECT_EQ(step(NAN).fault, Fault::kOverflow);
  EXPECT_FALSE(supervisor.guard.diverged());
  for (int i = 16; i < DivergenceGuard::kPatienceSteps; ++i)
    EXPECT_EQ(step(NAN).fault, Fault::kNonFiniteGradient);
  EXPECT_EQ(supervisor.loss_scale(), 1);
  EXPECT_TRUE(supervisor.guard.diverged());
}

TEST_F(Supervised, AFiniteBlowUpIsDivergenceAndCostsNoScale) {
  step(0.1, 0.1, 0.01);
  for (int i = 0; i < DivergenceGuard::kPatienceSteps; ++i)
    EXPECT_EQ(step(0.1, 0.1, 1000).fault, Fault::kBlowUp);
  EXPECT_TRUE(supervisor.guard.diverged());
  EXPECT_EQ(supervisor.loss_scale(), 65536);
}

TEST_F(Supervised, ALossThatCreepsUpIsCaughtToo) {
  double loss = 0.01;
  for (int i = 0; i < 2000 && !supervisor.guard.diverged(); ++i) step(0.1, 0.1, loss *= 1.005);
  EXPECT_TRUE(supervisor.guard.diverged());
}

TEST(Autocast, NestsAndPutsBackWhatWasThere) {
  const auto product_type = [] { return at::mm(at::ones({2, 2}), at::ones({2, 2})).scalar_type(); };
  {
    const Autocast outer(Precision::kBf16);
    {
      const Autocast inner(Precision::kFp32);
      EXPECT_EQ(product_type(), at::kFloat);
    }
    EXPECT_EQ(product_type(), at::kBFloat16);
  }
  EXPECT_EQ(product_type(), at::kFloat);
}

}  // namespace
}  // namespace tacodca::amp
