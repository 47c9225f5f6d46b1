#include "ops/device.h"

#include <c10/core/StreamGuard.h>

#include <mutex>
#include <unordered_map>
#include "ops/torch_private.h"

#ifdef TACODCA_CUDA
#include <c10/cuda/CUDAStream.h>
#endif

namespace tacodca::ops {
namespace {

struct Attached {
  std::unique_ptr<kernels::Accelerator> accelerator;
  std::optional<c10::Stream> upload_stream;
};

/// Under a lock, because backward passes run on LibTorch's own threads.
void with_attached(at::Device device, const std::function<void(Attached&)>& function) {
  static std::mutex mutex;
  static auto* all = new std::unordered_map<at::Device, Attached>;  // CUDA is gone before destructors run.
  const std::lock_guard lock(mutex);
  function((*all)[device]);
}

/// Always the same one, because LibTorch caches freed memory for each stream apart.
c10::Stream upload_stream(at::Device device) {
  c10::Stream stream = torch_private::current_stream(device);
  with_attached(device, [&](Attached& attached) {
    if (!attached.upload_stream) attached.upload_stream = torch_private::pool_stream(device);
    stream = *attached.upload_stream;
  });
  return stream;
}

#ifdef TACODCA_CUDA
constexpr bool kCuda = true;
kernels::Stream cuda_stream(at::Device device) {
  return c10::cuda::getCurrentCUDAStream(device.index()).stream();
}
#else
constexpr bool kCuda = false;
kernels::Stream cuda_stream(at::Device /*device*/) { return nullptr; }
#endif

}  // namespace

bool built_with_cuda() { return kCuda; }

int cuda_device_count() { return kCuda ? torch_private::cuda_device_count() : 0; }

kernels::Accelerator& accelerator(at::Device device) {
  kernels::Accelerator* found = nullptr;
  with_attached(device, [&](Attached& attached) {
    if constexpr (kCuda) {
      if (!attached.accelerator && device.is_cuda()) {
        const c10::DeviceGuard guard(device);
        attached.accelerator = kernels::make_cuda_accelerator();
      }
    }
    found = attached.accelerator.get();
  });
  TORCH_CHECK(found != nullptr, "this build has no fused kernels for ", device, "; use the reference path");
  return *found;
}

void set_accelerator(at::Device device, std::unique_ptr<kernels::Accelerator> stand_in) {
  with_attached(device, [&](Attached& attached) { attached.accelerator = std::move(stand_in); });
}

kernels::Stream current_stream(at::Device device) { return device.is_cuda() ? cuda_stream(device) : nullptr; }

Tensor empty_for_upload(at::IntArrayRef shape, at::Device device) {
  return at::empty(shape, at::TensorOptions(at::kFloat).pinned_memory(!device.is_cpu()));
}

Tensor upload(const Tensor& host, at::Device device) {
  if (device.is_cpu()) return host;
  const c10::Stream work = torch_private::current_stream(device);
  const c10::Stream side = upload_stream(device);
  const c10::StreamGuard guard(side);
  Tensor values = host.pin_memory().to(device, host.scalar_type(), /*non_blocking=*/true);
  c10::Event arrived(device.type());
  arrived.record(side);
  arrived.block(work);
  values.record_stream(work);  // Or its memory could go to the next upload while the work still reads it.
  return values;
}

Download::Download(const Tensor& values)
    : host_(values.to(at::kCPU, values.scalar_type(), /*non_blocking=*/true)) {
  if (values.is_cpu()) return;
  done_.emplace(values.device().type());
  done_->record(torch_private::current_stream(values.device()));
}

const Tensor& Download::wait() const {
  if (done_) done_->synchronize();
  return host_;
}

}  // namespace tacodca::ops
