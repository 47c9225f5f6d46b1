#pragma once

// Layers for autoregressive decoding, where each step needs the one before. They have no gradients.
// The fused path is for the CPU, and packs each weight once. A row's result does not depend on the other
// rows.

#include <optional>

#include "attention/fused/fused_lstm.h"

namespace tacodca::attention {

class LinearStepper {
 public:
  /// weight: [out, in]; the bias is optional.
  LinearStepper(const Tensor& weight, Tensor bias, const ops::ExecutionContext& context)
      : weight_(weight), bias_(std::move(bias)), context_(context) {
    if (context.fused()) packed_.emplace(weight.t(), context);
  }

  Tensor operator()(const Tensor& input) const {
    return packed_ ? packed_->multiplied(input, bias_) : ops::linear(input, weight_, context_, bias_);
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
      weight_ = context.int8_weights ? ops::rounded_to_int8(weight) : weight;
    }
  }

  LstmState initial(std::int64_t rows) const {
    const Tensor zeros = bias_.new_zeros({rows, bias_.size(0) / 4});
    return {zeros, zeros};
  }

  LstmState operator()(const Tensor& input, const LstmState& previous) const {
    const LstmFeed feed{.gates = bias_.expand({input.size(0), -1}), .kind = kind_};
    if (!fused_) return lstm_step(feed, input, previous, weight_, context_);
    const LstmRecord next = fused_->allocate(feed.gates.clone(at::MemoryFormat::Contiguous));
    fused_->step(feed, input, previous, next);
    return next.state;
  }

 private:
  Tensor weight_;
  Tensor bias_;
  kernels::CellKind kind_;
  ops::ExecutionContext context_;
  std::optional<FusedLstm> fused_;
};

}  // namespace tacodca::attention
