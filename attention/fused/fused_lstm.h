#pragma once

// One LSTM step on the fused kernels, forward and backward.

#include "attention/lstm.h"
#include "ops/matmul.h"
#include "ops/packed_matrix.h"

namespace tacodca::attention {

/// What LSTM steps write, a row for each sequence and step.
struct LstmRecord {
  Tensor operand;  ///< The [input, previous hidden] that was multiplied.
  Tensor gates;    ///< The gates after their activations.
  LstmState state;
};

/// The rows that one step reads and writes. The new state may replace the previous one.
struct LstmRows {
  std::int64_t count;
  kernels::CellKind kind;
  ops::Rows input, previous_hidden, previous_cell, hidden_mask, cell_mask;
  ops::Rows operand, gates, hidden, cell;
};

class FusedLstm {
 public:
  /// weight: [4H, input width + H].
  FusedLstm(const Tensor& weight, const ops::ExecutionContext& context);

  /// `gates` is contiguous, and becomes part of the record.
  LstmRecord allocate(Tensor gates) const;
  /// Does what lstm_step does. The gates start from `bias`, or without one from what they hold.
  void step(const LstmRows& rows, const float* bias = nullptr) const;

 private:
  ops::PackedMatrix weight_;
  std::int64_t operand_width_;
  const kernels::CpuKernels* cpu_;
};

/// Takes the steps of a scan from last to first.
class FusedLstmBackward {
 public:
  FusedLstmBackward(const Tensor& weight, const ops::ExecutionContext& context, const StepLayout& layout);

  /// `feed` and `record` are the whole scan's; d_hidden is this step's. The feed's gates, whose memory the
  /// record's may share, are replaced with their gradients.
  void step(std::int64_t step, const LstmFeed& feed, const LstmRecord& record, const Tensor& d_hidden);
  /// Adds the gradient of the last step taken's `input` to the rows of `d_input`.
  void add_input_gradient(const Tensor& d_input) const;

  /// The weight's gradient, as one large matmul. Call it after the last step.
  Tensor d_weight(const LstmFeed& feed, const LstmRecord& record) const;

 private:
  ops::PackedMatrix weight_;
  ops::ExecutionContext context_;
  const StepLayout& layout_;
  // The carried rows start as zeros, and stay so until their sequence's last step is reached.
  Tensor d_operand_;
  Tensor d_cell_;

  Tensor first_cell_;
};

}  // namespace tacodca::attention
