#pragma once

// What the kernels read and write. Pointers are to one row of FP32 values unless a shape says otherwise.

#include <cstdint>

/// Marks a function that runs on the GPU too.
#ifdef __CUDACC__
#define TACODCA_BODY __device__
#else
#define TACODCA_BODY
#endif

namespace tacodca::kernels {

/// The log of "no mass". Finite, because -inf turns every gradient into NaN.
inline constexpr float kNoMass = -1e30F;

/// The 16-bit format that values are rounded to while they stay stored as FP32.
enum class Rounding { kNone, kBFloat16, kFloat16 };

/// out[rows, columns] = left[rows, depth] * right[depth, columns], or += with `accumulate`.
/// Rows of `right` may overlap, which makes a convolution.
struct Matmul {
  float* out;
  std::int64_t out_stride;
  const float* left;
  std::int64_t left_stride;
  std::int64_t left_step;  ///< Between neighbours along the depth: not 1 for a transpose.
  const float* right;
  std::int64_t right_stride;
  int rows;
  int columns;
  int depth;
  bool accumulate = false;
};
using Product = Matmul;  ///< The older name.

/// Of one panel of a packed matrix.
inline constexpr int kPanelColumns = 64;

/// Part of a matrix, to be rounded on its way to rows that are contiguous.
struct Block {
  const float* from;
  std::int64_t from_stride;
  std::int64_t from_step;  ///< Between neighbouring columns: not 1 for a transpose.
  float* to;
  std::int64_t to_stride;
  int rows;
  int columns;
  Rounding rounding;
};

/// What else happens to the sums of a matmul as they are written out. Null leaves that part out.
struct Finish {
  const float* scale;
  const float* bias;
  bool accumulate;
};

enum class Activation { kRelu, kTanh, kNone };

/// activation(input * gain + offset), each `width` long.
struct ActivationRow {
  int width;
  Activation activation;
  const float* input;
  const float* gain;
  const float* offset;
};

/// Gates are ordered input, forget, candidate, output, each `width` long. A null mask means no dropout.
struct LstmCell {
  int width;
  const float* previous_cell;
  const float* hidden_mask;
  const float* cell_mask;
  float* gates;  ///< Forward: their sums in, their activations out. Backward: those in, gradients out.
};

struct LstmOutputs {
  float* hidden;
  float* cell;
};

struct LstmGradients {
  const float* hidden;          ///< From this step's consumers.
  const float* carried_hidden;  ///< From the next step's matmul.
  float* cell;                  ///< From the next step in, to the previous step out.
};

/// W is `width`, S and D the filter counts, L `filter_length`, M `memory_width`.
struct DcaModel {
  int width;
  int static_count;
  int dynamic_count;
  int filter_length;
  int prior_length;
  int memory_width;
  float log_floor;
  const float* log_taps;          ///< [prior_length]
  const float* query_bias;        ///< [W]
  const float* filter;            ///< [D * L, W]
  const float* filter_transpose;  ///< [W, D * L]
  const float* static_filters;    ///< [S, L]
  const float* mix;               ///< [W, S + D]
  const float* mix_bias;          ///< [W]
  const float* energy;            ///< [W]
};

/// One decoder step of one utterance.
struct DcaRow {
  int tokens;
  const float* memory;  ///< [tokens, M]
  const float* previous_log_alignment;
  const float* previous_alignment;
  float* key;  ///< [W]. Forward: the projected query in, after bias and tanh out. Backward reads that.
  float* log_alignment;
  float* alignment;
  float* context;  ///< [M]
};

struct DcaGradients {
  const float* memory_transpose;  ///< [M, memory_stride], with memory_stride >= padded_tokens(tokens).
  std::int64_t memory_stride;
  const float* context;    ///< [M]
  const float* alignment;  ///< From the loss; may be null.
  float* log_alignment;    ///< From the next step in, to the previous step out.
  float* key;              ///< [W], before tanh.
  float* dynamic_filters;  ///< [D * L]
  // Summed over the steps of this utterance.
  float* static_filters;
  float* mix;
  float* mix_bias;
  float* energy;
};

/// Scratch rows are this long, so that the widest loops need no partial vector.
constexpr int padded_tokens(int tokens) { return (tokens + 15) / 16 * 16; }

}  // namespace tacodca::kernels
