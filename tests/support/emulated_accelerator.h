#pragma once

#include "backend/accelerator.h"
#include "backend/kernels/dropout.h"
#include "backend/kernels/scan_step.h"
#include "tests/support/emulated_block.h"

namespace tacodca::testing {

/// Does at once, in host memory, what a GPU would queue. Like a CUDA graph, a captured one keeps the
/// arguments that each call had, and reads memory afresh.
template <class Block>
class EmulatedAccelerator : public kernels::Accelerator {
 public:
  int shared_size = 16'000;
  int captures = 0;
  int launches = 0;  ///< Calls from the host; a graph is one.

  std::string name() const override { return "emulated"; }
  bool has_tensor_cores() const override { return true; }
  bool has_bf16() const override { return true; }
  int shared_floats() const override { return shared_size; }

  void store(const kernels::ScanPlan& plan, kernels::ScanPlan* on_device, kernels::Stream stream) override {
    queue(stream, [=] { *on_device = plan; });
  }

  void launch(kernels::ScanKernel kernel, const kernels::ScanPlan* plan, int offset, int sequences,
              kernels::Stream stream) override {
    const bool attends =
        kernel != kernels::ScanKernel::kLstmForward && kernel != kernels::ScanKernel::kLstmBackward;
    queue(stream, [=, this] {
      for (int sequence = sequences - 1; sequence >= 0; --sequence) {
        // Starting fibers is slow, so of the blocks with no work only one is run.
        if (sequence + 1 < sequences && !kernels::has_work(kernel, *plan, offset, sequence)) continue;
        block_.run(attends ? shared_size : 0,
                   [&] { kernels::run_scan_kernel(kernel, block_, *plan, offset, sequence); });
      }
    });
  }

  void multiply(const kernels::Gemm& g, kernels::Stream stream) override {
    queue(stream, [=] {
      const std::vector<float> a = widened(g.a, g.a_stride * (g.transpose_a ? g.m : g.k), g.type);
      const std::vector<float> b = widened(g.b, g.k * g.n, g.type);
      for (int index = 0; index < g.m * g.n; ++index) {
        const float* left = a.data() + index % g.m * (g.transpose_a ? g.a_stride : 1);
        const float* right = b.data() + index / g.m * g.k;
        float sum = 0;
        for (int k = 0; k < g.k; ++k) sum += left[g.transpose_a ? k : k * g.a_stride] * right[k];
        if (g.type == kernels::Rounding::kNone) {
          static_cast<float*>(g.c)[index] = sum;
        } else {
          static_cast<std::uint16_t*>(g.c)[index] = Block::to_half(sum, g.type);
        }
      }
    });
  }

  void drop(const kernels::DropoutMatrix& m, kernels::Stream stream) override {
    queue(stream, [=] {
      for (std::int64_t row = 0; row < m.rows; ++row) {
        for (int column = 0; column < m.width; ++column) kernels::drop_element(m, row, column);
      }
    });
  }

  Graph capture(const std::function<void(kernels::Stream)>& work) override {
    ++captures;
    Calls calls;
    work(&calls);
    return [this, calls](kernels::Stream stream) {
      queue(stream, [&] {
        for (const auto& call : calls) call();
      });
    };
  }

 protected:
  virtual void execute(const std::function<void()>& call) { call(); }

 private:
  using Calls = std::vector<std::function<void()>>;

  /// A stream is null, or the calls being captured.
  void queue(kernels::Stream stream, std::function<void()> call) {
    if (stream != nullptr) return static_cast<Calls*>(stream)->push_back(std::move(call));
    ++launches;
    execute(call);
  }

  static std::vector<float> widened(const void* values, int count, kernels::Rounding type) {
    if (type == kernels::Rounding::kNone)
      return {static_cast<const float*>(values), static_cast<const float*>(values) + count};
    std::vector<float> wide(count);
    for (int index = 0; index < count; ++index)
      wide[index] = Block::from_half(static_cast<const std::uint16_t*>(values)[index], type);
    return wide;
  }

  Block block_;
};

}  // namespace tacodca::testing
