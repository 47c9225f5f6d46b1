#include "ops/runtime.h"

#include <c10/core/CPUAllocator.h>
#include <c10/core/impl/alloc_cpu.h>
#include <fmt/format.h>
#include <torch/version.h>

#include "ops/device.h"
#include "backend/dispatch.h"
#include "ops/torch.h"
#include "ops/arena.h"

namespace tacodca::model {
namespace {

/// Never destroyed, because tensors outlive main.
Arena& tensor_arena() {
  static auto* arena = new Arena;
  return *arena;
}

void release(void* block) {
  tensor_arena().holds(block) ? tensor_arena().give_back(block) : c10::free_cpu(block);
}

class TensorAllocator : public c10::Allocator {
 public:
  c10::DataPtr allocate(std::size_t bytes) override {
    constexpr std::size_t kLarge = 64 << 10;
    void* block = bytes >= kLarge ? tensor_arena().take(bytes) : nullptr;
    if (block == nullptr) block = c10::alloc_cpu(bytes);
    return {block, block, release, at::kCPU};
  }
  /// oneDNN's convolutions keep only the pointer.
  c10::DeleterFnPtr raw_deleter() const override { return release; }
  void copy_data(void* to, const void* from, std::size_t bytes) const override {
    default_copy_data(to, from, bytes);
  }
};

}  // namespace

void configure_runtime(int threads) {
#ifndef __SANITIZE_ADDRESS__  // The sanitizer must see each tensor's bounds.
  static auto* allocator = new TensorAllocator;
  c10::SetCPUAllocator(allocator);
#endif
  // Before any thread starts, so that all inherit it. Fading gradients would otherwise be very slow on some
  // CPUs.
  at::globalContext().setFlushDenormal(true);
  at::set_num_threads(threads);
  kernels::cpu_kernels();  // A wrong TACODCA_ISA is refused here.
}

void release_spare_memory() { tensor_arena().trim(); }

std::string describe_runtime() {
  const std::string cuda =
      attention::built_with_cuda()
          ? fmt::format("CUDA {}.{} with {} GPUs", at::detail::getCUDAHooks().versionCUDART() / 1000,
                        at::detail::getCUDAHooks().versionCUDART() % 1000 / 10,
                        attention::cuda_device_count())
          : "no CUDA";
  return fmt::format("LibTorch " TORCH_VERSION ", {}, {} kernels", cuda, kernels::cpu_kernels().name);
}

}  // namespace tacodca::model
