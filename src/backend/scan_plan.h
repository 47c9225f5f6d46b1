#pragma once

// All that a GPU's kernels need to know about a scan. They read it from device memory, so a captured graph
// holds no address or length of any one batch, and serves every batch and every r.
//
// H is the LSTM's width, M the memory's (0 without attention), W the attention's, and T the most tokens.
// Matrices are contiguous. Those with `rows` follow a StepLayout; the others have a row for each sequence.

#include <cstdint>

#include "backend/arguments.h"

namespace tacodca::kernels {

/// What cuBLAS reads and writes at each step, at addresses that never change. `void` is the matmuls' type.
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
};

struct DcaPlan {
  DcaModel model;
  int tokens;
  const std::int64_t* lengths;
  const float* first_log_alignment;  ///< [T]
  const float* first_alignment;
  DcaRow first_row;          ///< Of each record; `memory` is the first sequence's.
  DcaGradients d_first_row;  ///< The same, but for `context`.
  float* d_contexts;         ///< [rows, M]
  float* scratch;            ///< [sequences, scratch_floats], for texts too long for shared memory.
  std::int64_t scratch_floats;
};

struct ScanPlan {
  ScanBuffers buffers;
  int steps;
  int chunk_start;                 ///< A kernel's step is this and its own offset.
  const std::int64_t* first_rows;  ///< [steps + 1]
  LstmPlan lstm;
  DcaPlan dca;
};

enum class ScanKernel { kLstmForward, kDcaForward, kDcaBackward, kLstmBackward };

}  // namespace tacodca::kernels
