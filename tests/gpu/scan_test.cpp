#include <random>

#include "attention/fused/scan_workspace.h"
#include "tests/attention/scan_problem.h"
#include "tests/gpu/on_gpu.h"

namespace tacodca::attention {
namespace {

using GpuScan = testing::OnGpu;
INSTANTIATE_TEST_SUITE_P(Gpu, GpuScan, testing::kGpus, testing::gpu_name);

TEST_P(GpuScan, MatchesTheReferenceThereAndOnTheCpu) {
  expect_each_mechanism_agrees({.device = device});
  const std::vector<Tensor> expected = Problem({}).run(ops::Kernels::kReference);
  const std::vector<Tensor> actual = Problem({.device = device}).run(ops::Kernels::kFused);
  for (std::size_t i = 0; i < actual.size(); ++i)
    EXPECT_TRUE(testing::close(actual[i], expected[i], 3e-4)) << "result " << i;
}

TEST_P(GpuScan, MatchesInSixteenBits) {
  for (const std::string& name : precisions())
    expect_each_mechanism_agrees({.device = device}, amp::choose_precision(name), 0.03);
}

TEST_P(GpuScan, MatchesOnOneTokenOneStepAndATextTooLongForSharedMemory) {
  expect_each_mechanism_agrees({.steps = {4}, .tokens = {1}, .device = device});
  expect_each_mechanism_agrees({.steps = {1, 1}, .tokens = {6, 2}, .device = device});
  expect_each_mechanism_agrees({.steps = {3, 2}, .tokens = {1500, 20}, .floor = 1e-6, .device = device});
}

TEST_P(GpuScan, MatchesAtFullSize) {
  if (!device.is_cuda()) GTEST_SKIP() << "too slow to emulate; tests/backend runs one step at this size";
  Shape shape{std::vector<std::int64_t>(70, 3), std::vector<std::int64_t>(70, 100), 1024, 512, 128, 8};
  shape.steps[0] = shape.steps[1] = 40;
  shape.device = device;
  const Problem problem(shape);
  for (const Tensor& leaf : problem.leaves()) leaf.detach().mul_(0.1);  // Or the recurrence would be chaotic.
  expect_paths_agree(problem, Precision::kFp32, 1e-3);
}

TEST_P(GpuScan, GraphsChangeNothingAsBatchesAndLayersComeAndGo) {
  std::mt19937 random(1);
  for (std::size_t trial = 0; trial < 2 * kMaxWorkspaces + 4; ++trial) {
    Shape shape{{1 + static_cast<std::int64_t>(random() % 36)},
                {3},
                2 + static_cast<std::int64_t>(trial / 2),
                2,
                3,
                1,
                3};
    shape.steps.resize(1 + random() % 12, 1);
    shape.tokens.resize(shape.steps.size(), 1 + static_cast<std::int64_t>(random() % 9));
    shape.device = device;
    Problem problem(shape);
    const std::vector<Tensor> replayed = problem.run(ops::Kernels::kFused);
    problem.cuda_graphs = false;
    const std::vector<Tensor> launched = problem.run(ops::Kernels::kFused);
    for (std::size_t i = 0; i < launched.size(); ++i)
      EXPECT_TRUE(testing::close(replayed[i], launched[i], 1e-5)) << trial << ", " << i;
  }
}

TEST_P(GpuScan, AttentionStaysFp32WhenTheProgramAllowsTf32) {
  const Problem problem(
      {.steps = {1, 1}, .tokens = {40, 64}, .lstm = 64, .memory = 64, .width = 64, .device = device});
  const std::vector<Tensor> expected = problem.run(ops::Kernels::kFused);
  at::globalContext().setAllowTF32CuBLAS(true);
  const std::vector<Tensor> actual = problem.run(ops::Kernels::kFused);
  at::globalContext().setAllowTF32CuBLAS(false);
  for (std::size_t i = 0; i < actual.size(); ++i)
    EXPECT_TRUE(testing::close(actual[i], expected[i], 1e-6)) << "result " << i;
}

}  // namespace
}  // namespace tacodca::attention
