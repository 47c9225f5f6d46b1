#pragma once

// The fused path behind lstm_scan and Mechanism::scan, which check the shapes: one autograd node for a whole
// scan.

#include <optional>

#include "attention/fused/fused_mechanism.h"

namespace tacodca::attention {

/// A scan's tensors, which are contiguous, detached and FP32. The scan may write over the gates. On the CPU
/// the gates may be in 16 bits, and then so is all that the LSTM keeps for the backward pass.
struct ScanInputs {
  ops::ExecutionContext context;
  StepLayout layout;
  LstmFeed feed;
  Tensor weight;
  std::optional<KernelWeights> attention;
  Memory memory;
  State initial;
};

/// One run of an LSTM, with or without attention, and all that its backward pass needs.
class FusedScan : public torch::CustomClassHolder {
 public:
  /// Returns the hidden states and, if there is attention, the contexts and the alignments.
  virtual std::vector<Tensor> forward() = 0;
  /// Takes the gradients of forward()'s results, and may write over the first two; the third may be
  /// undefined. Returns the gradients of the gates and the weight and, if there is attention,
  /// AttentionRecord::gradients().
  virtual std::vector<Tensor> backward(const std::vector<Tensor>& d_outputs) = 0;
};

c10::intrusive_ptr<FusedScan> make_cpu_scan(ScanInputs inputs);
c10::intrusive_ptr<FusedScan> make_gpu_scan(ScanInputs inputs);

Tensor fused_lstm_scan(const LstmFeed& feed, const Tensor& weight, const StepLayout& layout,
                       const ops::ExecutionContext& context);

AttentionOutputs fused_attention_scan(const LstmFeed& feed, const Tensor& weight,
                                      const KernelWeights& attention, const State& initial,
                                      const Memory& memory, const StepLayout& layout,
                                      const ops::ExecutionContext& context);

}  // namespace tacodca::attention
