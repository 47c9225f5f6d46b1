#pragma once

#include <gtest/gtest.h>

#include "ops/execution_context.h"
#include "ops/runtime.h"
#include "tests/gpu/simulated_gpu.h"

namespace tacodca::testing {

/// Runs on the simulated GPU, and on a real one where there is one. Run each test in a process of its own, as
/// ctest does: LibTorch takes only one kind of device for its accelerator.
class OnGpu : public ::testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() == "simulated") return model::set_default_device(device = SimulatedGpu::get().device);
    if (!attention::built_with_cuda()) GTEST_SKIP() << "this build has no CUDA";
    if (attention::cuda_device_count() == 0) GTEST_SKIP() << "CUDA finds no GPU";
    model::choose_device("cuda");
    device = model::default_device();
  }
  void TearDown() override {
    model::set_default_device(at::kCPU);
    attention::use_graphs(true);
  }

  /// The result of `work` with models made on the CPU.
  template <class Work>
  auto on_cpu(const Work& work) {
    model::set_default_device(at::kCPU);
    auto result = work();
    model::set_default_device(device);
    return result;
  }

  std::vector<std::string> precisions() const {
    if (attention::accelerator(device).has_bf16()) return {"fp32", "fp16", "bf16"};
    return {"fp32", "fp16"};
  }

  at::Device device = at::kCPU;
};

inline const auto kGpus = ::testing::Values("simulated", "cuda");
inline std::string gpu_name(const ::testing::TestParamInfo<std::string>& info) { return info.param; }

}  // namespace tacodca::testing
