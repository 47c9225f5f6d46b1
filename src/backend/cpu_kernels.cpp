// Compiled once for each instruction set, with TACODCA_ISA naming it and TACODCA_KERNELS the function below.

#include "backend/dispatch.h"
#include "backend/kernels/activation.h"
#include "backend/kernels/attention_step.h"
#include "backend/kernels/blocks.h"
#include "backend/kernels/cells.h"
#include "backend/kernels/dropout.h"
#include "backend/kernels/narrow_matmul.h"
#include "backend/kernels/vocoder_rows.h"
#include "backend/simd_executor.h"

namespace tacodca::kernels {
namespace {

using Executor = SimdExecutor<xsimd::default_arch>;
constexpr Executor kExecutor;

void narrow_bf16(const float* from, std::uint16_t* to, int count) {
  for (int index = 0; index < count; ++index) to[index] = std::bit_cast<std::uint32_t>(from[index]) >> 16;
}

void interleave_bf16(const float* from, std::uint32_t* to, int rows) {
  for (int row = 0; row < rows; row += 2, from += 2 * kPanelColumns, to += kPanelColumns) {
    for (int column = 0; column < kPanelColumns; ++column) {
      to[column] = std::bit_cast<std::uint32_t>(from[column]) >> 16 |
                   (std::bit_cast<std::uint32_t>(from[kPanelColumns + column]) & 0xFFFF0000U);
    }
  }
}

[[gnu::flatten]] void dropout(const float* from, float* to, int count, std::uint64_t key, float rate) {
  const DropoutRow row(key, rate);
  for (int index = 0; index < count; ++index) to[index] = row(from[index], index);
}

// Flattened, so that no helper compiled for this instruction set is shared with another by the linker.
[[gnu::flatten]] void copy_block(const Block& block) { Blocks<Executor>::copy(block); }

[[gnu::flatten]] void finish_block(const Block& block, const Finish& finish) {
  Blocks<Executor>::finish(block, finish);
}

[[gnu::flatten]] float quantize_row(const float* from, std::int16_t* to, int count) {
  return NarrowMatmul<Executor>::quantize(from, to, count);
}

template <class Stored>
[[gnu::flatten]] void multiply_narrow(const Matmul& matmul, const Stored* panel) {
  NarrowMatmul<Executor>::multiply(matmul, panel);
}

[[gnu::flatten]] void run_activation_forward(const ActivationRow& row, float* out) {
  activation_forward(kExecutor, row, out);
}

[[gnu::flatten]] void run_activation_backward(const ActivationRow& row, float* gradient) {
  activation_backward(kExecutor, row, gradient);
}

[[gnu::flatten]] void run_lstm_forward(const LstmCell& cell, const LstmOutputs& out) {
  cell_forward(kExecutor, cell, out);
}

[[gnu::flatten]] void run_lstm_backward(const LstmCell& cell, const LstmGradients& grad) {
  cell_backward(kExecutor, cell, grad);
}

[[gnu::flatten]] void run_attention_forward(const AttentionModel& model, const AttentionRow& row,
                                            float* scratch) {
  attention_forward(kExecutor, model, row, scratch);
}

[[gnu::flatten]] void run_attention_backward(const AttentionModel& model, const AttentionRow& row,
                                             const AttentionGradients& grad, float* scratch) {
  attention_backward(kExecutor, model, row, grad, scratch);
}

[[gnu::flatten]] void convolve_and_normalise(const DepthwiseRow& row, float* out) {
  VocoderRows<Executor>::convolve_and_normalise(row, out);
}

[[gnu::flatten]] void multiply_rows(const float* first, const float* second, float* product, int count) {
  kExecutor.each(count, [&](auto lane) { lane.store(product, lane.load(first) * lane.load(second)); });
}

[[gnu::flatten]] void gelu(float* values, int count) { VocoderRows<Executor>::gelu(values, count); }

[[gnu::flatten]] void filter_subframe(const SubframeFilter& subframe, float* sums) {
  VocoderRows<Executor>::filter(subframe, sums);
}

[[gnu::flatten]] void filter_subframe_backward(const SubframeFilter& subframe,
                                               const SubframeGradients& grad) {
  VocoderRows<Executor>::filter_backward(subframe, grad);
}

}  // namespace

const CpuKernels& TACODCA_KERNELS() {
  static constexpr CpuKernels kKernels{TACODCA_ISA,
                                       copy_block,
                                       finish_block,
                                       narrow_bf16,
                                       interleave_bf16,
                                       quantize_row,
                                       multiply_narrow<std::int8_t>,
                                       multiply_narrow<std::int16_t>,
                                       multiply_narrow<std::uint32_t>,
                                       dropout,
                                       run_activation_forward,
                                       run_activation_backward,
                                       run_lstm_forward,
                                       run_lstm_backward,
                                       run_attention_forward,
                                       run_attention_backward,
                                       convolve_and_normalise,
                                       multiply_rows,
                                       gelu,
                                       filter_subframe,
                                       filter_subframe_backward};
  return kKernels;
}

}  // namespace tacodca::kernels
