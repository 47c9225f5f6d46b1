#include "tests/gpu/simulated_gpu.h"

#include <ATen/EmptyTensor.h>
#include <ATen/detail/PrivateUse1HooksInterface.h>
#include <ATen/native/CPUFallback.h>
#include <c10/core/CPUAllocator.h>
#include <sys/mman.h>
#include <torch/library.h>

#include <mutex>

#include "ops/device.h"
#include "tests/support/emulated_accelerator.h"

namespace tacodca::testing {
namespace {

constexpr c10::DeviceType kType = at::kPrivateUse1;
SimulatedGpu& gpu() {
  static auto* state = new SimulatedGpu;
  return *state;
}

/// The device's memory, which can be touched only while one of these lives.
class OnDevice {
 public:
  OnDevice() : lock_(mutex()) {
    if (depth++ == 0) mprotect(base(), kBytes, PROT_READ | PROT_WRITE);
  }
  ~OnDevice() {
    if (--depth == 0) mprotect(base(), kBytes, PROT_NONE);
  }
  OnDevice(const OnDevice&) = delete;
  OnDevice& operator=(const OnDevice&) = delete;

  static bool nested() { return depth > 1; }
  static char* base() {
    static void* memory =
        mmap(nullptr, kBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return static_cast<char*>(memory);
  }
  static constexpr std::size_t kBytes = std::size_t{1} << 30;

 private:
  static std::recursive_mutex& mutex() {
    static auto* mutex = new std::recursive_mutex;
    return *mutex;
  }
  static inline int depth = 0;
  std::lock_guard<std::recursive_mutex> lock_;
};

class DeviceAllocator : public c10::Allocator {
 public:
  static DeviceAllocator& get() {
    static auto* allocator = new DeviceAllocator;
    return *allocator;
  }

  c10::DataPtr allocate(std::size_t bytes) override {
    const OnDevice on_device;
    const std::size_t size = std::bit_ceil(std::max<std::size_t>(bytes, 64));
    TORCH_CHECK_WITH(OutOfMemoryError,
                     gpu().bytes_in_use + size <= std::min(gpu().capacity_bytes, OnDevice::kBytes / 4),
                     "the simulated GPU is out of memory");
    gpu().peak_bytes = std::max(gpu().peak_bytes, gpu().bytes_in_use += size);
    std::vector<void*>& spare = free_[size];
    if (spare.empty())
      spare.push_back(std::memset(OnDevice::base() + std::exchange(end_, end_ + size), 0xFF, size));
    void* block = spare.back();
    spare.pop_back();
    sizes_[block] = size;
    return {block, block, [](void* freed) { get().give_back(freed); }, gpu().device};
  }
  void copy_data(void* to, const void* from, std::size_t bytes) const override {
    const OnDevice on_device;
    default_copy_data(to, from, bytes);
  }

 private:
  void give_back(void* block) {
    const OnDevice on_device;
    const std::size_t size = sizes_.at(block);
    gpu().bytes_in_use -= size;
    free_[size].push_back(std::memset(block, 0xFF, size));
  }

  std::size_t end_ = 0;
  std::map<std::size_t, std::vector<void*>> free_;
  std::map<void*, std::size_t> sizes_;
};

/// One device, whose work is done as it is queued, so streams and events have nothing to do.
struct DeviceGuard : c10::impl::NoOpDeviceGuardImpl<kType> {
  c10::Device exchangeDevice(c10::Device device) const override { return device; }
  c10::Device getDevice() const override { return gpu().device; }
  c10::Stream getStream(c10::Device /*device*/) const noexcept override {
    return c10::Stream(c10::Stream::DEFAULT, getDevice());
  }
  c10::Stream getDefaultStream(c10::Device device) const override { return getStream(device); }
  c10::Stream getStreamFromGlobalPool(c10::Device device, bool /*urgent*/) const override {
    return getStream(device);
  }
  c10::Stream exchangeStream(c10::Stream stream) const noexcept override { return stream; }
  void record(void** /*event*/, const c10::Stream& /*stream*/, c10::DeviceIndex /*device*/,
              c10::EventFlag /*flag*/) const override {}
  void block(void* /*event*/, const c10::Stream& /*stream*/) const override {}
  void synchronizeEvent(void* /*event*/) const override {}
};
C10_REGISTER_GUARD_IMPL(PrivateUse1, DeviceGuard);

struct Hooks : at::PrivateUse1HooksInterface {
  bool isBuilt() const override { return true; }
  bool isAvailable() const override { return true; }
  bool hasPrimaryContext(c10::DeviceIndex /*device*/) const override { return true; }
  c10::Allocator* getPinnedMemoryAllocator() const override { return c10::GetDefaultCPUAllocator(); }
};

class SimulatedAccelerator : public EmulatedAccelerator<EmulatedBlock<4, 4>> {
  void execute(const std::function<void()>& call) override {
    const OnDevice on_device;
    call();
  }
  void launch(kernels::ScanKernel kernel, const kernels::ScanPlan* plan, int offset, int sequences,
              kernels::Stream stream) override {
    if (gpu().skips_decoder_layers && kernel == kernels::ScanKernel::kDecoderLayer) return;
    if (gpu().skips_dca_backward && kernel == kernels::ScanKernel::kAttentionBackward)
      kernel = kernels::ScanKernel::kAttentionForward;
    EmulatedAccelerator::launch(kernel, plan, offset, sequences, stream);
  }
};

Tensor host_alias(const Tensor& tensor) {
  if (tensor.is_cpu()) return tensor;
  if (tensor.numel() == 0) return at::empty(tensor.sizes(), tensor.dtype());
  const Tensor alias = at::from_blob(tensor.data_ptr(), tensor.sizes(), tensor.strides(), tensor.dtype());
  return tensor.is_conj() ? alias.conj() : alias;
}

Tensor make_strided(at::IntArrayRef size, at::IntArrayRef stride, std::optional<at::ScalarType> type,
                    std::optional<at::Layout> /*layout*/, std::optional<at::Device> /*device*/,
                    std::optional<bool> /*pinned*/) {
  return at::detail::empty_strided_generic(size, stride, &DeviceAllocator::get(),
                                           c10::DispatchKeySet(c10::DispatchKey::PrivateUse1),
                                           type.value_or(at::kFloat));
}

Tensor make_empty(at::IntArrayRef size, std::optional<at::ScalarType> type,
                  std::optional<at::Layout> /*layout*/, std::optional<at::Device> /*device*/,
                  std::optional<bool> /*pinned*/, std::optional<at::MemoryFormat> format) {
  return at::detail::empty_generic(size, &DeviceAllocator::get(),
                                   c10::DispatchKeySet(c10::DispatchKey::PrivateUse1),
                                   type.value_or(at::kFloat), format);
}

const Tensor& resize_on_device(const Tensor& tensor, at::IntArrayRef size,
                               std::optional<at::MemoryFormat> /*format*/) {
  if (tensor.sizes() != size) {
    tensor.unsafeGetTensorImpl()->set_storage_keep_dtype(at::empty(size, tensor.options()).storage());
    tensor.unsafeGetTensorImpl()->set_sizes_contiguous(size);
  }
  return tensor;  // NOLINT(bugprone-return-const-ref-from-parameter): LibTorch's signature.
}

Tensor copy_from(const Tensor& from, const Tensor& to, bool non_blocking) {
  const OnDevice on_device;
  if (from.device() != to.device() && !non_blocking && !OnDevice::nested())
    gpu().stalls.emplace_back("a blocking copy");
  if (from.data_ptr() != to.data_ptr()) host_alias(to).copy_(host_alias(from));
  return to;
}

void run_on_host(const c10::OperatorHandle& operation, torch::jit::Stack* stack) {
  const OnDevice on_device;
  const std::string& name = operation.schema().name();
  for (const char* stalling :
       {"aten::_local_scalar_dense", "aten::equal", "aten::nonzero", "aten::masked_select"}) {
    if (name == stalling) gpu().stalls.push_back(name);
  }
  if (name == "aten::_fft_c2r") {
    const Tensor imaginary =
        at::imag(host_alias(torch::jit::last(stack, operation.schema().arguments().size())[0].toTensor())
                     .resolve_conj());
    TORCH_CHECK(!imaginary.select(-1, 0).any().item<bool>() && !imaginary.select(-1, -1).any().item<bool>(),
                "cuFFT's result is undefined unless the first and the last bin are real");
  }
  for (const c10::IValue& argument : torch::jit::last(stack, operation.schema().arguments().size())) {
    const std::vector<Tensor> tensors = argument.isTensor()       ? std::vector{argument.toTensor()}
                                        : argument.isTensorList() ? argument.toTensorVector()
                                                                  : std::vector<Tensor>();
    for (const Tensor& tensor : tensors) {
      TORCH_CHECK(!tensor.defined() || !tensor.is_cpu() || tensor.unsafeGetTensorImpl()->is_wrapped_number(),
                  name, " was given tensors of both the host and the device");
    }
  }
  at::native::cpu_fallback(operation, stack, /*error_on_views=*/true);
}

TORCH_LIBRARY_IMPL(_, PrivateUse1, library) {
  library.fallback(torch::CppFunction::makeFromBoxedFunction<&run_on_host>());
}

// Or a conjugate view would be copied in order to be copied, without end.
TORCH_LIBRARY_IMPL(aten, Conjugate, library) {
  library.impl("_copy_from", torch::CppFunction::makeFallthrough());
}

TORCH_LIBRARY_IMPL(aten, PrivateUse1, library) {
  library.impl("empty.memory_format", make_empty);
  library.impl("empty_strided", make_strided);
  library.impl("resize_", resize_on_device);
  library.impl("as_strided", at::native::as_strided_tensorimpl);
  library.impl("view", at::native::view);
  library.impl("_reshape_alias", at::native::_reshape_alias);
  library.impl("view_as_real", at::native::view_as_real);
  library.impl("view_as_complex", at::native::view_as_complex);
  library.impl("unfold", at::native::unfold);
  library.impl("record_stream", [](Tensor& /*tensor*/, c10::Stream /*stream*/) {});
  library.impl("_copy_from", copy_from);
  library.impl("_copy_from_and_resize", [](const Tensor& from, const Tensor& to) {
    return to.is_cpu() ? to : copy_from(from, resize_on_device(to, from.sizes(), {}), true);
  });
  library.impl("_to_cpu", [](at::TensorList tensors) {
    std::vector<Tensor> aliases;
    for (const Tensor& tensor : tensors) aliases.push_back(host_alias(tensor));
    return aliases;
  });
}

}  // namespace

SimulatedGpu& SimulatedGpu::get() {
  static std::once_flag once;
  std::call_once(once, [] {
    c10::register_privateuse1_backend("simulated");
    c10::SetAllocator(kType, &DeviceAllocator::get());
    at::RegisterPrivateUse1HooksInterface(new Hooks);
    ops::set_accelerator(gpu().device, std::make_unique<SimulatedAccelerator>());
  });
  return gpu();
}

}  // namespace tacodca::testing
