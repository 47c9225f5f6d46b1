#pragma once

// The tensors that an attention's kernels read and write, on any device. All are contiguous FP32.

#include "attention/fused/fused_mechanism.h"
#include "backend/scan_plan.h"

namespace tacodca::attention {

inline float* floats(const Tensor& tensor) { return tensor.defined() ? tensor.data_ptr<float>() : nullptr; }

/// What the attention writes, with a row for each sequence and step, and the plan that points the kernels to
/// it. The arguments must outlive it.
class AttentionRecord {
 public:
  AttentionRecord(const KernelWeights& weights, const Memory& memory, const State& initial,
                  std::int64_t rows);

  const kernels::AttentionPlan& plan() const { return plan_; }
  /// The plan, with scratch in global memory if a text is too long for shared memory.
  const kernels::AttentionPlan& plan_for_gpu();
  const Tensor& keys() const { return keys_; }
  const Tensor& carried() const { return carried_; }
  const Tensor& alignments() const { return alignments_; }
  const Tensor& contexts() const { return contexts_; }

  /// Adds the gradients to the plan. d_alignments may be undefined.
  void begin_backward(const Tensor& d_contexts, const Tensor& d_alignments);
  const Tensor& d_keys() const { return d_keys_; }
  /// Call it after the last backward step. Returns the gradients in this order: the query layer; its bias,
  /// the output layer and the memory's keys, where they exist; and KernelWeights::others.
  std::vector<Tensor> gradients(const Tensor& queries, const ops::ExecutionContext& context) const;

 private:
  const KernelWeights& weights_;
  const Memory& memory_;
  Tensor lengths_, keys_, carried_, alignments_, contexts_, scratch_;
  kernels::AttentionPlan plan_;

  Tensor memory_transpose_, d_carried_, d_carried_alignment_, d_keys_, d_outputs_, d_memory_keys_;
  // The gradients of KernelWeights::others, summed for each sequence apart so that threads do not change the
  // result.
  Tensor d_others_;
};

}  // namespace tacodca::attention
