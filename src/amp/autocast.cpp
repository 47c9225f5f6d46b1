#include "tacodca/amp.h"

#include <ATen/autocast_mode.h>

#include <stdexcept>
#include <string>

#include "backend/dispatch.h"

namespace tacodca::amp {

Precision choose_precision(std::string_view name) {
  if (name == "auto") return kernels::has_bf16_instructions() ? Precision::kBf16 : Precision::kFp32;
  for (const Precision precision : {Precision::kFp32, Precision::kBf16, Precision::kFp16}) {
    if (name == name_of(precision)) return precision;
  }
  throw std::invalid_argument("unknown precision \"" + std::string(name) +
                              "\"; choose auto, fp32, bf16 or fp16");
}

std::string_view name_of(Precision precision) {
  if (precision == Precision::kFp32) return "fp32";
  return precision == Precision::kBf16 ? "bf16" : "fp16";
}

Autocast::Autocast(Precision precision) : was_cached_(at::autocast::is_autocast_cache_enabled()) {
  for (auto& [device, enabled, type] : previous_) {
    enabled = at::autocast::is_autocast_enabled(device);
    type = at::autocast::get_autocast_dtype(device);
    at::autocast::set_autocast_enabled(device, precision != Precision::kFp32);
    at::autocast::set_autocast_dtype(device, precision == Precision::kFp16 ? at::kHalf : at::kBFloat16);
  }
  at::autocast::set_autocast_cache_enabled(false);
}

Autocast::~Autocast() {
  for (const auto& [device, enabled, type] : previous_) {
    at::autocast::set_autocast_enabled(device, enabled);
    at::autocast::set_autocast_dtype(device, type);
  }
  at::autocast::set_autocast_cache_enabled(was_cached_);
}

}  // namespace tacodca::amp
