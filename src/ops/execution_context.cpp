#include "ops/execution_context.h"

#include <fmt/format.h>

#include "io/error.h"
#include "ops/device.h"
#include "ops/runtime.h"

namespace tacodca::ops {

MatmulPrecision ExecutionContext::matmul_precision() const {
  if (precision == amp::Precision::kFp32) return {kernels::Rounding::kNone, integers};
  return {precision == amp::Precision::kFp16 ? kernels::Rounding::kFloat16 : kernels::Rounding::kBFloat16,
          integers};
}

ExecutionContext ExecutionContext::fp32() const {
  ExecutionContext exact = *this;
  exact.precision = amp::Precision::kFp32;
  exact.integers = Integers::kNone;
  return exact;
}

ExecutionContext ExecutionContext::precise() const {
  ExecutionContext fine = fp32();
  if (integers != Integers::kNone) fine.integers = Integers::kInt16;
  return fine;
}

at::Device open_device(const std::string& name) {
  const at::Device device(name);
  if (device.is_cpu()) return device;
  torch_private::set_device(device);
  accelerator(device);  // A GPU that the build has no code for is refused here.
  // Sums stay FP32, as on the CPU.
  at::globalContext().setAllowFP16ReductionCuBLAS(false);
  at::globalContext().setAllowBF16ReductionCuBLAS(false);
  at::globalContext().setAllowTF32CuDNN(false);
  return device;
}

amp::Precision choose_precision(const std::string& name, at::Device device) {
  const amp::Precision asked = amp::choose_precision(name);
  if (device.is_cpu()) return asked;
  const kernels::Accelerator& gpu = accelerator(device);
  if (name == "auto") {
    if (gpu.has_bf16()) return amp::Precision::kBf16;
    return gpu.has_tensor_cores() ? amp::Precision::kFp16 : amp::Precision::kFp32;
  }
  if (asked != amp::Precision::kBf16 || gpu.has_bf16()) return asked;
  throw io::InputError(describe_device(device.str()) +
                       R"( has no bf16; set train.precision to "fp16" or "auto")");
}

}  // namespace tacodca::ops
