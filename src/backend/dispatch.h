#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "backend/arguments.h"

namespace tacodca::kernels {

/// The kernels as compiled for one instruction set.
struct CpuKernels {
  const char* name;
  void (*copy_block)(const Block&);
  void (*finish_block)(const Block&, const Finish&);
  /// Stores floats that are already rounded to BF16 in 16 bits.
  void (*narrow_bf16)(const float* from, std::uint16_t* to, int count);
  /// The same for rows of a panel, with each even row's values beside those of the row below.
  void (*interleave_bf16)(const float* from, std::uint32_t* to, int rows);
  /// Scales a row to kInt16Norm and rounds it, with a zero after an odd count. Returns the integers' unit.
  float (*quantize_row)(const float* from, std::int16_t* to, int count);
  /// Each word of the left-hand side holds two such integers, and `panel` has two rows side by side.
  void (*multiply_int8)(const Matmul&, const std::int8_t* panel);
  void (*multiply_int16)(const Matmul&, const std::int16_t* panel);
  /// Multiplies by BF16 weights on a CPU without BF16 instructions. `panel` is as interleave_bf16 writes it.
  void (*multiply_bf16)(const Matmul&, const std::uint32_t* panel);
  /// Multiplies each value by 0 or 1 / (1 - rate), as a pure function of `key` and its index.
  void (*dropout)(const float* from, float* to, int count, std::uint64_t key, float rate);
  void (*activation_forward)(const ActivationRow&, float* out);
  void (*activation_backward)(const ActivationRow&, float* gradient);
  void (*lstm_forward)(const LstmCell&, const LstmOutputs&);
  void (*lstm_backward)(const LstmCell&, const LstmGradients&);
  void (*attention_forward)(const AttentionModel&, const AttentionRow&, float* scratch);
  void (*attention_backward)(const AttentionModel&, const AttentionRow&, const AttentionGradients&,
                             float* scratch);
  void (*convolve_and_normalise)(const DepthwiseRow&, float* out);
  void (*multiply_rows)(const float* first, const float* second, float* product, int count);
  void (*gelu)(float* values, int count);
  void (*filter_subframe)(const SubframeFilter&, float* sums);
  void (*filter_subframe_backward)(const SubframeFilter&, const SubframeGradients&);
};

/// What a new ExecutionContext gets: the best that this CPU runs, unless TACODCA_ISA or use_instruction_set
/// names another.
const CpuKernels& cpu_kernels();

/// The instruction sets that this CPU runs, best last.
std::vector<std::string_view> instruction_sets();

/// Changes what cpu_kernels() gives. Contexts that exist keep their kernels.
void use_instruction_set(std::string_view name);

/// Whether the CPU multiplies BF16 itself, and the instruction set of `kernels` allows it.
bool has_bf16_instructions(const CpuKernels& kernels = cpu_kernels());

}  // namespace tacodca::kernels
