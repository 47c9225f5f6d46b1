#pragma once

// The tensors that DCA's kernels read and write, on any device. All are contiguous FP32.

#include "attention/dca/dca.h"
#include "ops/step_layout.h"

namespace tacodca::attention {

/// What DCA steps write, a row for each sequence and step.
struct DcaRecord {
  Tensor keys;  ///< The filter network's hidden layer.
  DcaState state;

  DcaRecord at_step(const StepLayout& layout, std::int64_t step) const;
};

class DcaOperands {
 public:
  DcaOperands(const DcaWeights& weights, std::int64_t memory_width);

  DcaRecord allocate(std::int64_t rows, std::int64_t tokens) const;
  const DcaWeights& weights() const { return weights_; }
  const kernels::DcaModel& model() const { return model_; }

 private:
  DcaWeights weights_;
  Tensor filter_transpose_;
  Tensor log_taps_;
  kernels::DcaModel model_;
};

/// What a scan's backward pass works in; kernels::DcaGradients has the shapes.
struct DcaBackwardBuffers {
  DcaBackwardBuffers(const DcaWeights& weights, const Memory& memory, const StepLayout& layout);

  /// After the last step, in the order of DcaWeights::tensors().
  std::vector<Tensor> d_weights(const DcaRecord& record, const Tensor& queries,
                                const ops::ExecutionContext& context) const;

  Tensor memory_transpose;
  Tensor d_log_alignment;
  Tensor d_keys;
  Tensor d_dynamic_filters;
  // One sum for each sequence, so that the result does not depend on how threads share them.
  Tensor d_static_filters;
  Tensor d_mix;
  Tensor d_mix_bias;
  Tensor d_energy;
};

}  // namespace tacodca::attention
