#pragma once

// Moves data to and from a GPU without making the host wait. On the CPU, nothing is copied.

#include <c10/core/Event.h>

#include <optional>
#include <vector>

#include "backend/accelerator.h"
#include "ops/torch.h"

namespace tacodca::ops {

/// The GPUs that this build can use here: none without CUDA or without a driver.
int cuda_device_count();
bool built_with_cuda();

/// The kernels of a device, which must not be the CPU.
kernels::Accelerator& accelerator(at::Device device);
/// Puts a stand-in behind a device, for tests.
void set_accelerator(at::Device device, std::unique_ptr<kernels::Accelerator> stand_in);
kernels::Stream current_stream(at::Device device);

/// Host memory that `upload` need not copy first.
Tensor empty_for_upload(at::IntArrayRef shape, at::Device device);
/// Copies from pinned memory on a stream of its own, beside whatever the device is still working on.
Tensor upload(const Tensor& host, at::Device device);

template <class Number>
Tensor upload(const std::vector<Number>& values, at::Device device) {
  return upload(at::tensor(values), device);
}

/// A copy to the host that follows the work queued so far. Reading it does not wait for later work.
class Download {
 public:
  explicit Download(const Tensor& values);
  const Tensor& wait() const;

 private:
  Tensor host_;
  std::optional<c10::Event> done_;
};

}  // namespace tacodca::ops
