#pragma once

#include <gtest/gtest.h>

#include "ops/device.h"
#include "ops/execution_context.h"
#include "ops/runtime.h"
#include "tests/gpu/simulated_gpu.h"
#include "tests/support/emulated_block.h"

namespace tacodca::testing {

/// Runs on the simulated GPU, and on a real one where there is one. Run each test in a process of its own, as
/// ctest does: LibTorch takes only one kind of device for its accelerator.
class OnGpu : public ::testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() == "simulated") {
      // ASan prints a notice at the first switch of fibers, which must not be taken for our own messages.
      EmulatedBlock<4, 4>().run(0, [] {});
      device = SimulatedGpu::get().device;
      return;
    }
    if (!ops::built_with_cuda()) GTEST_SKIP() << "this build has no CUDA";
    if (ops::cuda_device_count() == 0) GTEST_SKIP() << "CUDA finds no GPU";
    device = at::Device(ops::choose_device("cuda"));
  }

  /// The result of `work` while `device` is the CPU.
  template <class Work>
  auto on_cpu(const Work& work) {
    const at::Device gpu = std::exchange(device, at::kCPU);
    auto result = work();
    device = gpu;
    return result;
  }

  std::vector<std::string> precisions() const {
    if (ops::accelerator(device).has_bf16()) return {"fp32", "fp16", "bf16"};
    return {"fp32", "fp16"};
  }

  at::Device device = at::kCPU;
};

inline const auto kGpus = ::testing::Values("simulated", "cuda");
inline std::string gpu_name(const ::testing::TestParamInfo<std::string>& info) { return info.param; }

}  // namespace tacodca::testing
