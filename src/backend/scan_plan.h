#pragma once

// All that a GPU's kernels need to know about a scan. They read it from device memory, so a captured graph
// holds no address or length of any one batch, and serves every batch and every r.
//
// H is the LSTM's width, M the memory's (0 without attention), W the attention's, and T the most tokens.
// Matrices are contiguous. Those with `rows` follow a StepLayout; the others have a row for each sequence.

#include <cstdint>

#include "backend/arguments.h"

namespace tacodca::kernels {

/// What cuBLAS reads and writes at each step, at addresses that never change. The `void` buffers hold the
/// type that `rounding` names.
struct ScanBuffers {
  Rounding rounding;
  int width;
  int memory_width;
  int key_width;
  void* weight;         ///< [4H, M + H]
  void* operand;        ///< [sequences, M + H], or its gradient.
  void* gates;          ///< [sequences, 4H]
  float* query_weight;  ///< [W, H]
  float* queries;       ///< [sequences, H]
  float* keys;          ///< [sequences, W]
};

struct LstmPlan {
  const float* hidden_mask;  ///< [rows, H], or null.
  const float* cell_mask;
  const float* zeros;  ///< [H]
  float* gates;        ///< [rows, 4H]
  float* hidden;       ///< [rows, H]
  float* cell;
  const float* d_hidden;
  float* d_cell;  ///< [sequences, H]
  CellKind kind;
};

struct AttentionPlan {
  AttentionModel model;
  int tokens;
  int carried_width;
  int output_width;
  int weight_floats;  ///< The length of AttentionGradients::weights.
  const std::int64_t* lengths;
  /// Points to the first row of each record. Its `previous_` members point to the initial state.
  AttentionRow first_row;
  /// The same for the gradients, except that of `context`, which is d_contexts.
  AttentionGradients d_first_row;
  float* d_contexts;  ///< [rows, M]
  float* scratch;     ///< [sequences, scratch_floats], for texts too long for shared memory.
  std::int64_t scratch_floats;

  /// `previous_row` is negative at the first step.
  constexpr AttentionRow row_of(std::int64_t sequence, std::int64_t row, std::int64_t previous_row) const {
    const AttentionRow& first = first_row;
    return {static_cast<int>(lengths[sequence]),
            first.memory + sequence * tokens * model.memory_width,
            nth(first.memory_keys, sequence, model.width * first.memory_stride),
            first.memory_stride,
            previous_row < 0 ? first.previous_carried + sequence * carried_width
                             : first.carried + previous_row * carried_width,
            previous_row < 0 ? first.previous_alignment + sequence * tokens
                             : first.alignment + previous_row * tokens,
            first.key + row * model.width,
            first.carried + row * carried_width,
            first.alignment + row * tokens,
            first.context + row * model.memory_width};
  }

  constexpr AttentionGradients gradients_of(std::int64_t sequence, std::int64_t row) const {
    const AttentionGradients& first = d_first_row;
    return {first.memory_transpose + sequence * model.memory_width * first_row.memory_stride,
            d_contexts + row * model.memory_width,
            nth(first.alignment, row, tokens),
            first.carried + sequence * carried_width,
            first.carried_alignment + sequence * tokens,
            first.key + row * model.width,
            nth(first.output, row, output_width),
            nth(first.memory_keys, sequence, model.width * first_row.memory_stride),
            first.weights + sequence * weight_floats};
  }

 private:
  template <class Float>
  static constexpr Float* nth(Float* matrix, std::int64_t row, std::int64_t width) {
    return matrix == nullptr ? nullptr : matrix + row * width;
  }
};

/// A step of a sequence reads `width` values at rows + (step * sequences + sequence) * stride.
struct LayerInput {
  const float* rows;
  int width;
  int stride;
};

enum class LayerKind { kLinear, kPrenet, kRnn, kAttention };

/// A matmul of an autoregressive decoder, and what follows it. Its records have a row for each sequence
/// before the first step, and after each.
struct DecoderLayer {
  LayerKind kind;
  CellKind cell_kind;
  int operands;
  int products;
  LayerInput inputs[3];  // NOLINT(modernize-avoid-c-arrays): device code reads it.
  const float* bias;     ///< [products], or null.
  const float* mask;     ///< A prenet's dropout: [steps * sequences, products].
  /// The layer's output, which for an RNN is its hidden state. This and the pointers below are records.
  float* out;
  float* cell;
  const float* residual;  ///< A residual RNN's input, or null. `sum` receives it plus the hidden state.
  float* sum;
};

inline constexpr int kMaxDecoderLayers = 8;

struct DecoderPlan {
  int sequences;
  int layer_count;
  float* operand;                          ///< [sequences, the coming layer's operands]
  float* product;                          ///< [sequences, the last layer's products]
  DecoderLayer layers[kMaxDecoderLayers];  // NOLINT(modernize-avoid-c-arrays)
};

struct ScanPlan {
  ScanBuffers buffers;
  int steps;
  int chunk_start;                 ///< A kernel's step is this plus its own offset.
  const std::int64_t* first_rows;  ///< [steps + 1]
  LstmPlan lstm;
  AttentionPlan attention;
  DecoderPlan decoder;  ///< Autoregressive decoding needs only this, `steps` and `attention`.
};

enum class ScanKernel { kLstmForward, kAttentionForward, kAttentionBackward, kLstmBackward, kDecoderLayer };

}  // namespace tacodca::kernels
