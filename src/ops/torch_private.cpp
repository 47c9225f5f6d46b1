#include "ops/torch_private.h"

#include <ATen/native/CPUBlas.h>
#include <c10/core/CachingDeviceAllocator.h>
#include <c10/core/impl/alloc_cpu.h>

namespace tacodca::ops::torch_private {

void brgemm(const Brgemm& shape, const float* left, const float* right, float* out) {
  at::native::cpublas::brgemm(shape.rows, shape.columns, shape.depth, shape.left_stride, shape.stride,
                              shape.stride, shape.accumulate, left, right, out, /*is_vnni=*/false);
}

void brgemm(const Brgemm& shape, const at::BFloat16* left, const at::BFloat16* right, float* out) {
  at::native::cpublas::brgemm(shape.rows, shape.columns, shape.depth, shape.left_stride, shape.stride,
                              shape.stride, shape.accumulate, left, right, out, /*is_vnni=*/true);
}

void brgemm_release(bool bf16) { at::native::cpublas::brgemm_release(bf16); }

void set_device(at::Device device) { c10::impl::getDeviceGuardImpl(device.type())->setDevice(device); }

c10::Stream current_stream(at::Device device) {
  return c10::impl::getDeviceGuardImpl(device.type())->getStream(device);
}

c10::Stream pool_stream(at::Device device) {
  return c10::impl::getDeviceGuardImpl(device.type())->getStreamFromGlobalPool(device);
}

void empty_cache(at::Device device) {
  if (device.is_cuda()) c10::getDeviceAllocator(device.type())->emptyCache();
}

int cuda_device_count() { return at::detail::getCUDAHooks().deviceCount(); }

long cuda_runtime_version() { return at::detail::getCUDAHooks().versionCUDART(); }

void* allocate_on_cpu(std::size_t bytes) { return c10::alloc_cpu(bytes); }

void free_on_cpu(void* block) { c10::free_cpu(block); }

}  // namespace tacodca::ops::torch_private
