#pragma once

// One DCA step on the fused kernels, forward and backward. Always FP32, whatever autocast says.

#include "attention/dca.h"
#include "attention/packed_matrix.h"
#include "attention/step_layout.h"

namespace tacodca::attention {

/// What DCA steps write, a row for each sequence and step.
struct DcaRecord {
  Tensor keys;  ///< The filter network's hidden layer.
  DcaState state;

  DcaRecord at_step(const StepLayout& layout, std::int64_t step) const;
};

class FusedDca {
 public:
  FusedDca(const DcaWeights& weights, std::int64_t memory_width);
  FusedDca(const FusedDca&) = delete;  // model_ points into the members.
  FusedDca& operator=(const FusedDca&) = delete;

  DcaRecord allocate(std::int64_t rows, std::int64_t tokens) const;
  /// As dca_step, into `next`. The memory is contiguous FP32.
  void step(const Tensor& query, const DcaState& previous, const Memory& memory, const DcaRecord& next) const;

  const DcaWeights& weights() const { return weights_; }
  const kernels::DcaModel& model() const { return model_; }

 private:
  DcaWeights weights_;
  PackedMatrix query_;
  Tensor filter_transpose_;
  kernels::DcaModel model_;
};

/// Takes the steps of a scan from last to first.
class FusedDcaBackward {
 public:
  FusedDcaBackward(const FusedDca& dca, const Memory& memory, const StepLayout& layout);

  /// `record` is the whole scan's and the gradients are this step's. Adds to d_query; d_alignment is
  /// optional.
  void step(std::int64_t step, const DcaRecord& record, const Tensor& d_context, const Tensor& d_alignment,
            const Tensor& d_query);

  /// After the last step, in the order of DcaWeights::tensors().
  std::vector<Tensor> d_weights(const DcaRecord& record, const Tensor& queries) const;
  Tensor d_memory(const DcaRecord& record, const Tensor& d_contexts) const;

 private:
  const FusedDca& dca_;
  const Memory& memory_;
  const StepLayout& layout_;
  PackedMatrix query_;
  DcaState first_;
  Tensor memory_transpose_;
  Tensor d_log_alignment_;
  Tensor d_keys_;
  Tensor d_dynamic_filters_;
  // One sum for each sequence, so that the result does not depend on how threads share them.
  Tensor d_static_filters_;
  Tensor d_mix_;
  Tensor d_mix_bias_;
  Tensor d_energy_;
};

}  // namespace tacodca::attention
