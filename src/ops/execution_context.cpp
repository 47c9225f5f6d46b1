#include "ops/execution_context.h"

#include <fmt/format.h>

#include "io/error.h"
#include "ops/runtime.h"

namespace tacodca::model {
namespace {

at::Device chosen_device = at::kCPU;  // NOLINT(cert-err58-cpp): its constructor cannot throw for the CPU.

}  // namespace

at::Device default_device() { return chosen_device; }

void set_default_device(at::Device device) {
  if (!device.is_cpu()) {
    c10::impl::getDeviceGuardImpl(device.type())->setDevice(device);
    attention::accelerator(device);  // A GPU that the build has no code for is refused here.
    // Sums stay FP32, as on the CPU.
    at::globalContext().setAllowFP16ReductionCuBLAS(false);
    at::globalContext().setAllowBF16ReductionCuBLAS(false);
    at::globalContext().setAllowTF32CuDNN(false);
  }
  chosen_device = device;
}

void choose_device(const std::string& name, int local_rank) {
  const std::string number = name.starts_with("cuda:") ? name.substr(5) : "";
  const bool numbered =
      !number.empty() && number.size() < 5 && number.find_first_not_of("0123456789") == std::string::npos;
  if (name != "auto" && name != "cpu" && name != "cuda" && !numbered) {
    throw io::InputError("--device " + name + ": choose auto, cpu, cuda or cuda:N");
  }
  const int count = name == "cpu" ? 0 : attention::cuda_device_count();
  if (count == 0 && !name.starts_with("cuda")) return set_default_device(at::kCPU);
  if (count == 0) {
    throw io::InputError(fmt::format("--device {}: {}; or use --device cpu", name,
                                     attention::built_with_cuda()
                                         ? "CUDA finds no GPU; look at `nvidia-smi` and CUDA_VISIBLE_DEVICES"
                                         : "this build has no CUDA; run `scripts/setup --cuda`"));
  }
  const int index = numbered ? std::stoi(number) : local_rank % count;
  if (index >= count) {
    throw io::InputError(fmt::format("--device {}: CUDA finds {} GPUs; choose from cuda:0 to cuda:{}", name,
                                     count, count - 1));
  }
  set_default_device({at::kCUDA, static_cast<at::DeviceIndex>(index)});
}

std::string describe_device() { return describe_device(chosen_device); }

std::string describe_device(at::Device device) {
  return device.is_cpu() ? "cpu"
                         : fmt::format("{} ({})", device.str(), attention::accelerator(device).name());
}

}  // namespace tacodca::model
