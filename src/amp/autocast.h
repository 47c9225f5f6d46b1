#pragma once

#include <c10/core/DeviceType.h>
#include <c10/core/ScalarType.h>

#include <array>
#include <string_view>

namespace tacodca::amp {

enum class Precision { kFp32, kBf16, kFp16 };

/// "fp32", "bf16", "fp16", or "auto" for the fastest on this CPU. Throws std::invalid_argument otherwise.
Precision choose_precision(std::string_view name);
std::string_view name_of(Precision precision);

/// Turns LibTorch's autocast on, for the CPU and CUDA, or for FP32 off, on this thread while it lives. Wrap
/// the forward pass.
///
/// The weight cache is off: with it, a weight used at many steps would sum its gradient in 16 bits.
class Autocast {
 public:
  explicit Autocast(Precision precision);
  ~Autocast();
  Autocast(const Autocast&) = delete;
  Autocast& operator=(const Autocast&) = delete;

 private:
  struct Setting {
    c10::DeviceType device;
    bool enabled;
    c10::ScalarType type;
  };

  std::array<Setting, 2> previous_{{{c10::kCPU}, {c10::kCUDA}}};
  bool was_cached_;
};

}  // namespace tacodca::amp
