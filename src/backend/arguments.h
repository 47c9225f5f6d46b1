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
  std::int64_t left_step;  ///< The stride along the depth, which is 1 unless `left` is transposed.
  const float* right;
  std::int64_t right_stride;
  int rows;
  int columns;
  int depth;
  bool accumulate = false;
};

/// The length that a row or a column is scaled to before it is rounded to 16-bit integers. By Cauchy-Schwarz,
/// no sum of their products can then overflow 32 bits.
inline constexpr float kInt16Norm = 32767;

/// The width of one panel of a packed matrix.
inline constexpr int kPanelColumns = 64;

/// Part of a matrix, to be rounded on its way to rows that are contiguous.
struct Block {
  const float* from;
  std::int64_t from_stride;
  std::int64_t from_step;  ///< The stride between columns, which is 1 unless `from` is transposed.
  float* to;
  std::int64_t to_stride;
  int rows;
  int columns;
  Rounding rounding;
};

/// What else happens to the sums of a matmul as they are written out. Null leaves that part out.
struct Finish {
  const float* row_scale;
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

struct DepthwiseRow {
  int width;
  int taps;
  const float* input;  ///< [taps, width], as are the weights.
  const float* weights;
};

/// How far past the last bin a subframe's filter may read and write: the widest vector.
inline constexpr int kSpareBins = 16;

/// One subframe of a source-filter vocoder. Its gains are given at a few points, and are linear between them.
struct SubframeFilter {
  int bins;
  int points;
  const int* first_bins;   ///< [points]: the first bin of the gap above each point, and then `bins`.
  const float* fractions;  ///< [bins + kSpareBins]: how far each bin lies into its gap.
  const float* pulses;     ///< [bins, real and imaginary], as is `noise`.
  const float* noise;
  float* scratch;                     ///< [4, bins + kSpareBins]
  const float* pulse_gain = nullptr;  ///< [points], as is `noise_gain`.
  const float* noise_gain = nullptr;
  const float* phase = nullptr;  ///< [bins]
};

struct SubframeGradients {
  const float* sums;  ///< [bins, real and imaginary]: the gradient of the frame's spectrum.
  float* pulse_gain;
  float* noise_gain;
  float* phase;
};

/// The kinds of RNN cell. Both have four gates. An LSTM's are input, forget, candidate and output. A GRU's
/// are reset, update, the candidate's part from the inputs, and its part from the hidden state; its cell is
/// the hidden state before dropout.
enum class CellKind { kLstm, kGru };

/// Each gate is `width` long. A null mask means no dropout.
struct LstmCell {
  int width;
  const float* previous_cell;
  const float* hidden_mask;
  const float* cell_mask;
  /// Forward replaces the gates' sums with their activations, and backward replaces those with gradients.
  float* gates;
  CellKind kind = CellKind::kLstm;
};

struct LstmOutputs {
  float* hidden;
  float* cell;
};

struct LstmGradients {
  const float* hidden;          ///< From this step's consumers.
  const float* carried_hidden;  ///< From the next step's matmul.
  float* cell;                  ///< Read from the next step, and overwritten for the previous one.
};

/// W is `width`, S and D the filter counts, and L `filter_length`.
struct DcaModel {
  int width;
  int static_count;
  int dynamic_count;
  int filter_length;
  int prior_length;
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

/// The least standard deviation of a Gaussian; the weights divide by it.
inline constexpr float kLeastDeviation = 1e-3F;

/// K is `components`.
struct GmmModel {
  int components;
  const float* query_bias;        ///< [W]
  const float* output;            ///< [3K, W]
  const float* output_transpose;  ///< [W, 3K]
  const float* output_bias;       ///< [3K]
};

/// F is `filter_count` and L `filter_length`.
struct LocationModel {
  int filter_count;
  int filter_length;
  bool sigmoid;
  const float* filters;      ///< [F, 2, L]
  const float* mix;          ///< [W, F]
  const float* energy;       ///< [W]
  const float* energy_bias;  ///< [1]
};

enum class AttentionKind { kDca, kGmm, kLocation };

/// The weights of any mechanism, as the scan holds them. Only the member that `kind` names is read.
struct AttentionModel {
  AttentionKind kind;
  int width;         ///< W
  int memory_width;  ///< M
  DcaModel dca;
  GmmModel gmm;
  LocationModel location;
};

/// One decoder step of one utterance, for any mechanism.
struct AttentionRow {
  int tokens;
  const float* memory;       ///< [tokens, M]
  const float* memory_keys;  ///< [W, memory_stride], if the mechanism has them.
  std::int64_t memory_stride;
  const float* previous_carried;
  const float* previous_alignment;
  float* key;      ///< [W]: the projected query. A mechanism may leave its hidden layer here for backward.
  float* carried;  ///< DCA's log alignment, GMM's means, or the sum of the alignments so far.
  float* alignment;
  float* context;  ///< [M]
};

struct AttentionGradients {
  const float* memory_transpose;  ///< [M, memory_stride]
  const float* context;           ///< [M]
  const float* alignment;         ///< From the loss; may be null.
  // These two are read from the next step, and overwritten for the previous one.
  float* carried;
  float* carried_alignment;
  float* key;     ///< [W]: the gradient of the projected query.
  float* output;  ///< The gradient of the result of KernelWeights::output, if there is that layer.
  // Summed over the steps of this utterance.
  float* memory_keys;
  float* weights;  ///< The gradients of KernelWeights::others, end to end.
};

/// Scratch rows are this long, so that the widest loops need no partial vector.
constexpr int padded_tokens(int tokens) { return (tokens + 15) / 16 * 16; }

}  // namespace tacodca::kernels
