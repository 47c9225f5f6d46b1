#pragma once

// One DCA step on the CPU's fused kernels, forward and backward. Always FP32, whatever autocast says.

#include "attention/fused/dca_buffers.h"
#include "ops/packed_matrix.h"

namespace tacodca::attention {

class FusedDca : public DcaOperands {
 public:
  FusedDca(const DcaWeights& weights, std::int64_t memory_width, const ops::ExecutionContext& context)
      : DcaOperands(weights, memory_width),
        context_(context.fp32()),
        query_(weights.query.detach().t(), context_) {}

  const ops::ExecutionContext& context() const { return context_; }

  /// As dca_step, into `next`. The memory is contiguous FP32.
  void step(const Tensor& query, const DcaState& previous, const Memory& memory, const DcaRecord& next) const;

 private:
  ops::ExecutionContext context_;
  ops::PackedMatrix query_;
};

/// Takes the steps of a scan from last to first.
class FusedDcaBackward {
 public:
  FusedDcaBackward(const FusedDca& dca, const Memory& memory, const StepLayout& layout);

  /// `record` is the whole scan's and the gradients are this step's. Adds to d_query; d_alignment is
  /// optional.
  void step(std::int64_t step, const DcaRecord& record, const Tensor& d_context, const Tensor& d_alignment,
            const Tensor& d_query);

  // After the last step.
  const DcaBackwardBuffers& buffers() const { return buffers_; }
  Tensor d_memory(const DcaRecord& record, const Tensor& d_contexts) const;

 private:
  const FusedDca& dca_;
  const Memory& memory_;
  const StepLayout& layout_;
  ops::PackedMatrix query_;
  DcaState first_;
  DcaBackwardBuffers buffers_;
};

}  // namespace tacodca::attention
