#pragma once

// All that the project takes from LibTorch's private API, which a new version may change.

#include <cstdint>

#include "ops/torch.h"

namespace tacodca::ops {

/// Keeps LibTorch from casting anything, or multiplying in TF32, while it lives.
class NoAutocast {
  c10::impl::ExcludeDispatchKeyGuard guard_{c10::autocast_dispatch_keyset};
  at::NoTF32Guard no_tf32_;
};

namespace torch_private {

/// out [rows, columns] = left [rows, depth] * right [depth, columns], or += with `accumulate`.
struct Brgemm {
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t depth;
  std::int64_t left_stride;
  std::int64_t stride;  ///< The row stride of both `right` and `out`.
  bool accumulate;
};

/// oneDNN's micro-kernels. In BF16, `right` interleaves each pair of rows.
void brgemm(const Brgemm& shape, const float* left, const float* right, float* out);
void brgemm(const Brgemm& shape, const at::BFloat16* left, const at::BFloat16* right, float* out);
/// Each thread calls this after its last brgemm of a matmul.
void brgemm_release(bool bf16);

void set_device(at::Device device);
c10::Stream current_stream(at::Device device);
c10::Stream pool_stream(at::Device device);
/// Gives the blocks that CUDA's allocator keeps back to the driver. Other devices keep none.
void empty_cache(at::Device device);
int cuda_device_count();
/// CUDA's own version number, such as 13000 for 13.0.
long cuda_runtime_version();

void* allocate_on_cpu(std::size_t bytes);
void free_on_cpu(void* block);

}  // namespace torch_private
}  // namespace tacodca::ops
