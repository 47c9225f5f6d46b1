#pragma once

// Layers for free-running decoding, where each step needs the one before. They have no gradients.
// The fused path is for the CPU, and packs each weight once. A row's result does not depend on the other
// rows.

#include <optional>

#include "attention/fused/fused_dca.h"
#include "attention/fused/fused_lstm.h"

namespace tacodca::attention {

class LinearStepper {
 public:
  /// weight: [out, in]; the bias is optional.
  LinearStepper(const Tensor& weight, Tensor bias, ProductChoice product)
      : weight_(weight), bias_(std::move(bias)) {
    if (product.path == Path::kFused) packed_.emplace(weight.t(), product.format);
  }

  Tensor operator()(const Tensor& input) const {
    return packed_ ? packed_->multiplied(input, bias_)
                   : autocast_linear(input, weight_, Path::kReference, bias_);
  }

 private:
  Tensor weight_;
  Tensor bias_;
  std::optional<PackedMatrix> packed_;
};

class LstmStepper {
 public:
  /// weight: [4H, input width + H].
  LstmStepper(const Tensor& weight, Tensor bias, ProductChoice product) : bias_(std::move(bias)) {
    if (product.path == Path::kFused) {
      fused_.emplace(weight, product.format);
    } else {
      weight_ = weight;
    }
  }

  LstmState initial(std::int64_t rows) const {
    const Tensor zeros = bias_.new_zeros({rows, bias_.size(0) / 4});
    return {zeros, zeros};
  }

  LstmState operator()(const Tensor& input, const LstmState& previous) const {
    const LstmFeed feed{bias_.expand({input.size(0), -1})};
    if (!fused_) return lstm_step(feed, input, previous, weight_);
    const LstmRecord next = fused_->allocate(feed.gates.clone(at::MemoryFormat::Contiguous));
    fused_->step(feed, input, previous, next);
    return next.state;
  }

 private:
  Tensor weight_;
  Tensor bias_;
  std::optional<FusedLstm> fused_;
};

class DcaStepper {
 public:
  DcaStepper(const DcaWeights& weights, std::int64_t memory_width, Path path) : weights_(weights) {
    if (path == Path::kFused) fused_.emplace(weights, memory_width);
  }

  DcaState operator()(const Tensor& query, const DcaState& previous, const Memory& memory) const {
    if (!fused_) return dca_step(query, previous, memory, weights_);
    const DcaRecord next = fused_->allocate(query.size(0), memory.values.size(1));
    fused_->step(query, previous, memory, next);
    return next.state;
  }

 private:
  DcaWeights weights_;
  std::optional<FusedDca> fused_;
};

}  // namespace tacodca::attention
