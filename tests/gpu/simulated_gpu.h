#pragma once

// A LibTorch device that is as strict as a GPU, on the CPU. The host crashes if it touches the device's
// memory, tensors of two devices do not mix, fresh and freed memory is NaN, and every wait of the host is
// counted. An inverse FFT must have what cuFFT asks for. Our kernels run on an emulated block; LibTorch's run
// as on the CPU.

#include <cstddef>
#include <string>
#include <vector>

#include "ops/torch.h"

namespace tacodca::testing {

struct SimulatedGpu {
  /// Sets it up, the first time.
  static SimulatedGpu& get();

  at::Device device{at::kPrivateUse1, 0};
  std::vector<std::string> stalls;  ///< Each operation that made the host wait for all the queued work.
  std::size_t bytes_in_use = 0;
  std::size_t peak_bytes = 0;
  std::size_t capacity_bytes = SIZE_MAX;
  bool skips_dca_backward = false;  ///< A faulty kernel.
  bool skips_decoder_layers = false;
};

}  // namespace tacodca::testing
