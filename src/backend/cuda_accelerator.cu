// The Accelerator on NVIDIA's runtime and cuBLAS. docs/gpu.md lists what it assumes of them.

#include <cublas_v2.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_runtime.h>

#include <stdexcept>

#include "backend/accelerator.h"
#include "backend/kernels/dropout.h"
#include "backend/kernels/scan_step.h"

namespace tacodca::kernels {
namespace {

extern __shared__ float shared_memory[];

struct CudaBlock {
  static constexpr int kThreads = 512;
  static constexpr int kWarp = 32;
  int shared_size;

  __device__ int thread() const { return static_cast<int>(threadIdx.x); }
  __device__ void barrier() const { __syncthreads(); }
  __device__ float exchange(float value, int mask) const { return __shfl_xor_sync(0xFFFFFFFFU, value, mask); }
  __device__ float* shared() const { return shared_memory; }
  __device__ int shared_floats() const { return shared_size; }

  __device__ static std::uint16_t to_half(float value, Rounding format) {
    return format == Rounding::kFloat16 ? __half_as_ushort(__float2half_rn(value))
                                        : __bfloat16_as_ushort(__float2bfloat16_rn(value));
  }
  __device__ static float from_half(std::uint16_t bits, Rounding format) {
    return format == Rounding::kFloat16 ? __half2float(__ushort_as_half(bits))
                                        : __bfloat162float(__ushort_as_bfloat16(bits));
  }
};

template <ScanKernel kKernel>
__global__ void __launch_bounds__(CudaBlock::kThreads, 1)
    scan_kernel(const ScanPlan* plan, int offset, int shared_floats) {
  run_scan_kernel(kKernel, CudaBlock{shared_floats}, *plan, offset, static_cast<int>(blockIdx.x));
}

// A launch copies its arguments, so the plan needs neither pinned memory nor a wait.
static_assert(sizeof(ScanPlan) < 4000, "a kernel's arguments are limited to 4 KB");
__global__ void store_kernel(ScanPlan plan, ScanPlan* to) { *to = plan; }

__global__ void dropout_kernel(DropoutMatrix matrix) {
  for (int column = threadIdx.x; column < matrix.width; column += blockDim.x)
    drop_element(matrix, blockIdx.x, column);
}

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(std::string("CUDA: ") + cudaGetErrorString(status));
}

void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS)
    throw std::runtime_error(std::string("cuBLAS: ") + cublasGetStatusString(status));
}

cudaStream_t native(Stream stream) { return static_cast<cudaStream_t>(stream); }

/// Lives as long as the process, so it frees nothing.
class CudaAccelerator : public Accelerator {
 public:
  CudaAccelerator() {
    int device = 0;
    check(cudaGetDevice(&device));
    check(cudaGetDeviceProperties(&properties_, device));
    if (cudaFuncAttributes attributes; cudaFuncGetAttributes(&attributes, store_kernel) != cudaSuccess) {
      throw std::invalid_argument("this build cannot run on the " + name() + " (" +
                                  cudaGetErrorString(cudaGetLastError()) +
                                  "); docs/gpu.md says how to build for it, or use --device cpu");
    }
    for (const auto kernel :
         {scan_kernel<ScanKernel::kAttentionForward>, scan_kernel<ScanKernel::kAttentionBackward>,
          scan_kernel<ScanKernel::kDecoderLayer>}) {
      check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                 shared_floats() * sizeof(float)));
    }
    check(cudaStreamCreateWithFlags(&capture_stream_, cudaStreamNonBlocking));
    check(cudaMalloc(&workspace_, kWorkspaceBytes));
    // A handle of our own, because LibTorch's allows TF32 if the program has asked for it anywhere.
    check(cublasCreate(&blas_));
    check(cublasSetMathMode(
        blas_,
        static_cast<cublasMath_t>(CUBLAS_DEFAULT_MATH | CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION)));
  }

  std::string name() const override {
    return std::string(properties_.name) + ", sm_" +
           std::to_string(10 * properties_.major + properties_.minor);
  }
  bool has_tensor_cores() const override { return properties_.major >= 7; }
  bool has_bf16() const override { return properties_.major >= 8; }
  int shared_floats() const override {
    return static_cast<int>(properties_.sharedMemPerBlockOptin / sizeof(float));
  }

  void store(const ScanPlan& plan, ScanPlan* on_device, Stream stream) override {
    store_kernel<<<1, 1, 0, native(stream)>>>(plan, on_device);
    check(cudaGetLastError());
  }

  void launch(ScanKernel kernel, const ScanPlan* on_device, int offset, int sequences,
              Stream stream) override {
    const auto start = [&](auto function, int floats) {
      function<<<sequences, CudaBlock::kThreads, floats * sizeof(float), native(stream)>>>(on_device, offset,
                                                                                           floats);
    };
    switch (kernel) {
      case ScanKernel::kLstmForward:
        start(scan_kernel<ScanKernel::kLstmForward>, 0);
        break;
      case ScanKernel::kAttentionForward:
        start(scan_kernel<ScanKernel::kAttentionForward>, shared_floats());
        break;
      case ScanKernel::kAttentionBackward:
        start(scan_kernel<ScanKernel::kAttentionBackward>, shared_floats());
        break;
      case ScanKernel::kLstmBackward:
        start(scan_kernel<ScanKernel::kLstmBackward>, 0);
        break;
      case ScanKernel::kDecoderLayer:
        start(scan_kernel<ScanKernel::kDecoderLayer>, shared_floats());
        break;
    }
    check(cudaGetLastError());
  }

  void multiply(const Gemm& g, Stream stream) override {
    const cudaDataType type = g.type == Rounding::kNone      ? CUDA_R_32F
                              : g.type == Rounding::kFloat16 ? CUDA_R_16F
                                                             : CUDA_R_16BF;
    const float one = 1;
    const float zero = 0;
    check(cublasSetStream(blas_, native(stream)));
    // Setting the stream resets the workspace, and without one cuBLAS would allocate inside each graph.
    check(cublasSetWorkspace(blas_, workspace_, kWorkspaceBytes));
    check(cublasGemmEx(blas_, g.transpose_a ? CUBLAS_OP_T : CUBLAS_OP_N, CUBLAS_OP_N, g.m, g.n, g.k, &one,
                       g.a, type, g.a_stride, g.b, type, g.k, &zero, g.c, type, g.m, CUBLAS_COMPUTE_32F,
                       CUBLAS_GEMM_DEFAULT));
  }

  void drop(const DropoutMatrix& matrix, Stream stream) override {
    dropout_kernel<<<static_cast<unsigned>(matrix.rows), 128, 0, native(stream)>>>(matrix);
    check(cudaGetLastError());
  }

  Graph capture(const std::function<void(Stream)>& work) override {
    // LibTorch's default stream cannot be captured. The mode leaves other threads free to allocate.
    check(cudaStreamBeginCapture(capture_stream_, cudaStreamCaptureModeThreadLocal));
    cudaGraph_t graph = nullptr;
    try {
      work(capture_stream_);
    } catch (...) {
      if (cudaStreamEndCapture(capture_stream_, &graph) == cudaSuccess) cudaGraphDestroy(graph);
      throw;
    }
    check(cudaStreamEndCapture(capture_stream_, &graph));
    cudaGraphExec_t instance = nullptr;
    const cudaError_t status = cudaGraphInstantiateWithFlags(&instance, graph, 0);
    cudaGraphDestroy(graph);
    check(status);
    return [owner = std::shared_ptr<CUgraphExec_st>(instance, cudaGraphExecDestroy)](Stream stream) {
      check(cudaGraphLaunch(owner.get(), native(stream)));
    };
  }

 private:
  static constexpr std::size_t kWorkspaceBytes = 32 << 20;  // What NVIDIA advises for Hopper.

  cudaDeviceProp properties_{};
  cudaStream_t capture_stream_ = nullptr;
  cublasHandle_t blas_ = nullptr;
  void* workspace_ = nullptr;
};

}  // namespace

std::unique_ptr<Accelerator> make_cuda_accelerator() { return std::make_unique<CudaAccelerator>(); }

}  // namespace tacodca::kernels
