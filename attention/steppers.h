#pragma once

// Layers for autoregressive decoding, where each step needs the one before. They have no gradients, and
// write into tensors that the caller keeps from step to step. The fused path is for the CPU: it packs each
// weight once, and makes no tensor. A row's result does not depend on the other rows.

#include <optional>
#include <span>

#include "attention/fused/fused_lstm.h"

namespace tacodca::attention {

class LinearStepper {
 public:
  /// weight: [out, in]; the bias is optional.
  LinearStepper(const Tensor& weight, Tensor bias, const ops::ExecutionContext& context)
      : weight_(weight), bias_(std::move(bias)), context_(context) {
    if (context.fused()) packed_.emplace(weight.t(), context);
  }

  Tensor allocate(std::int64_t rows) const { return weight_.new_empty({rows, weight_.size(0)}); }

  /// Returns `output`.
  Tensor operator()(const Tensor& input, const Tensor& output) const {
    if (!packed_) return output.copy_(ops::linear(input, weight_, context_, bias_));
    packed_->multiply(input, output, bias_);
    return output;
  }

  Tensor with_relu(const Tensor& input, const Tensor& output) const {
    (*this)(input, output);
    if (!packed_) return output.relu_();
    for (float& value : std::span(output.data_ptr<float>(), output.numel())) value = std::max(value, 0.0F);
    return output;
  }

 private:
  Tensor weight_;
  Tensor bias_;
  ops::ExecutionContext context_;
  std::optional<ops::PackedMatrix> packed_;
};

class LstmStepper {
 public:
  /// weight: [4H, input width + H].
  LstmStepper(const Tensor& weight, Tensor bias, const ops::ExecutionContext& context,
              kernels::CellKind kind = kernels::CellKind::kLstm)
      : bias_(std::move(bias)), kind_(kind), context_(context) {
    if (context.fused()) {
      fused_.emplace(weight, context);
    } else {
      weight_ = weight.is_cpu() ? weight : ops::rounded_to(context.integers, weight);
    }
  }

  LstmState initial(std::int64_t rows) const {
    const Tensor zeros = bias_.new_zeros({rows, bias_.size(0) / 4});
    return {zeros, zeros};
  }

  /// The record holds a copy of `state`.
  LstmRecord allocate(const LstmState& state) const {
    LstmRecord record;
    if (fused_) record = fused_->allocate(bias_.new_empty({state.hidden.size(0), bias_.size(0)}));
    record.state = {state.hidden.clone(), state.cell.clone()};
    return record;
  }

  /// Moves the record's state on by one step, and returns its hidden state.
  const Tensor& operator()(const Tensor& input, const LstmRecord& record) const {
    if (!fused_) {
      const LstmFeed feed{.gates = bias_.expand({input.size(0), -1}), .kind = kind_};
      const LstmState next = lstm_step(feed, input, record.state, weight_, context_);
      record.state.cell.copy_(next.cell);
      return record.state.hidden.copy_(next.hidden);
    }
    const ops::Rows hidden(record.state.hidden), cell(record.state.cell);
    fused_->step({input.size(0),
                  kind_,
                  ops::Rows(input),
                  hidden,
                  cell,
                  {},
                  {},
                  ops::Rows(record.operand),
                  ops::Rows(record.gates),
                  hidden,
                  cell},
                 bias_.const_data_ptr<float>());
    return record.state.hidden;
  }

 private:
  Tensor weight_;
  Tensor bias_;
  kernels::CellKind kind_;
  ops::ExecutionContext context_;
  std::optional<FusedLstm> fused_;
};

}  // namespace tacodca::attention
