#include "ops/runtime.h"

#include <c10/core/CPUAllocator.h>

#include <fmt/format.h>
#include <torch/version.h>

#include "backend/dispatch.h"
#include "io/error.h"
#include "ops/arena.h"
#include "ops/device.h"
#include "ops/execution_context.h"
#include "ops/parallel_math.h"

namespace tacodca::ops {
namespace {

/// Never destroyed, because tensors outlive main.
Arena& tensor_arena() {
  static auto* arena = new Arena;
  return *arena;
}

void release(void* block) {
  tensor_arena().holds(block) ? tensor_arena().give_back(block) : torch_private::free_on_cpu(block);
}

class TensorAllocator : public c10::Allocator {
 public:
  c10::DataPtr allocate(std::size_t bytes) override {
    constexpr std::size_t kLarge = 64 << 10;
    void* block = bytes >= kLarge ? tensor_arena().take(bytes) : nullptr;
    if (block == nullptr) block = torch_private::allocate_on_cpu(bytes);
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
  limit_openblas_to_one_thread();
  kernels::cpu_kernels();  // A wrong TACODCA_ISA is refused here.
}

void release_spare_memory() { tensor_arena().trim(); }

std::string choose_device(const std::string& name, int local_rank) {
  const std::string number = name.starts_with("cuda:") ? name.substr(5) : "";
  const bool numbered =
      !number.empty() && number.size() < 5 && number.find_first_not_of("0123456789") == std::string::npos;
  if (name != "auto" && name != "cpu" && name != "cuda" && !numbered) {
    throw io::InputError("--device " + name + ": choose auto, cpu, cuda or cuda:N");
  }
  const int count = name == "cpu" ? 0 : cuda_device_count();
  if (count == 0 && !name.starts_with("cuda")) return "cpu";
  if (count == 0) {
    throw io::InputError(fmt::format("--device {}: {}; or use --device cpu", name,
                                     built_with_cuda()
                                         ? "CUDA finds no GPU; look at `nvidia-smi` and CUDA_VISIBLE_DEVICES"
                                         : "this build has no CUDA; run `scripts/setup --cuda`"));
  }
  const int index = numbered ? std::stoi(number) : local_rank % count;
  if (index >= count) {
    throw io::InputError(fmt::format("--device {}: CUDA finds {} GPUs; choose from cuda:0 to cuda:{}", name,
                                     count, count - 1));
  }
  return open_device(fmt::format("cuda:{}", index)).str();
}

std::string describe_device(const std::string& name) {
  return name == "cpu" ? name : fmt::format("{} ({})", name, accelerator(at::Device(name)).name());
}

std::string describe_runtime() {
  const std::string cuda =
      built_with_cuda() ? fmt::format("CUDA {}.{} with {} GPUs", torch_private::cuda_runtime_version() / 1000,
                                      torch_private::cuda_runtime_version() % 1000 / 10, cuda_device_count())
                        : "no CUDA";
  return fmt::format("LibTorch " TORCH_VERSION ", {}, {} kernels", cuda, kernels::cpu_kernels().name);
}

}  // namespace tacodca::ops
