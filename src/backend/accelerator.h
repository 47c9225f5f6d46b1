#pragma once

// The little that the project asks of a GPU beside LibTorch's operations. Every call only queues work.

#include <functional>
#include <memory>
#include <string>

#include "backend/kernels/dropout.h"
#include "backend/scan_plan.h"

namespace tacodca::kernels {

using Stream = void*;

/// c = op(a) * b as BLAS has it, in column-major order: c is m by n, and b is k by n. Sums are FP32.
struct Gemm {
  bool transpose_a;
  int m;
  int n;
  int k;
  const void* a;
  int a_stride;
  const void* b;
  void* c;
  Rounding type;
};

/// One GPU's kernels. Only one stream may use it at a time, since its matmuls share a workspace.
class Accelerator {
 public:
  /// Queues again all that was captured.
  using Graph = std::function<void(Stream)>;

  virtual ~Accelerator() = default;

  virtual std::string name() const = 0;
  virtual bool has_tensor_cores() const = 0;
  virtual bool has_bf16() const = 0;
  /// The floats of shared memory in a block that runs the attention.
  virtual int shared_floats() const = 0;

  virtual void store(const ScanPlan& plan, ScanPlan* on_device, Stream stream) = 0;
  /// Launches run_scan_kernel, with a block for each of `sequences`.
  virtual void launch(ScanKernel kernel, const ScanPlan* on_device, int offset, int sequences,
                      Stream stream) = 0;
  virtual void multiply(const Gemm& gemm, Stream stream) = 0;
  virtual void drop(const DropoutMatrix& matrix, Stream stream) = 0;
  /// Records what `work` queues on the stream that it is given, and runs none of it.
  virtual Graph capture(const std::function<void(Stream)>& work) = 0;
};

/// Makes the Accelerator of the current CUDA device. Only a CUDA build has it. Throws std::invalid_argument
/// for a GPU that the build has no code for.
std::unique_ptr<Accelerator> make_cuda_accelerator();

}  // namespace tacodca::kernels
