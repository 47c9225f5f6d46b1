#pragma once

#include <string>

#include "ops/matmul_precision.h"
#include "tacodca/amp.h"

namespace tacodca::ops {

enum class Kernels {
  kFused,      ///< One autograd node for a sequence, on packed weights and hand-written kernels.
  kReference,  ///< Plain operations under autograd.
};

inline const char* name_of(Kernels choice) { return choice == Kernels::kFused ? "fused" : "reference"; }

class PackedWeights;

/// How operations run. It is passed in, and is never global or read from a voice, so threads may differ in
/// it.
struct ExecutionContext {
  at::Device device = at::kCPU;
  Kernels kernels = Kernels::kFused;
  /// Matmuls are computed in this precision. The tensors that they read and write stay FP32.
  amp::Precision precision = amp::Precision::kFp32;
  Integers integers = Integers::kNone;
  bool cuda_graphs = true;
  const kernels::CpuKernels* cpu = &kernels::cpu_kernels();
  PackedWeights* packed = nullptr;  ///< Keeps the layouts of weights that do not change.

  bool fused() const { return kernels == Kernels::kFused; }
  MatmulPrecision matmul_precision() const;
  /// The type in which a matmul's operands and results are saved for the backward pass. Nothing is lost,
  /// since the matmul rounds them to it anyway. It is FP32 where gradients are off, as they are inside an
  /// autograd function.
  at::ScalarType saved_type() const {
    return fused() && at::GradMode::is_enabled() ? matmul_precision().type() : at::kFloat;
  }
  /// This context in FP32, with no integers.
  ExecutionContext fp32() const;
  /// This context for layers whose rounding would be heard: in FP32, or in 16-bit integers if it has any.
  ExecutionContext precise() const;
};

/// Readies a device that choose_device named, for this thread.
at::Device open_device(const std::string& name);

/// Reads a precision's name; "auto" is the fastest that the device has. Throws std::invalid_argument for one
/// that it lacks.
amp::Precision choose_precision(const std::string& name, at::Device device);

}  // namespace tacodca::ops
