#pragma once

// The fused path behind scan.h, which checks the shapes.

#include "attention/scan.h"

namespace tacodca::attention {

Tensor fused_lstm_scan(const LstmFeed& feed, const Tensor& weight, const StepLayout& layout);

AttentionOutputs fused_attention_scan(const LstmFeed& feed, const Tensor& weight, const DcaWeights& dca,
                                      const Memory& memory, const StepLayout& layout);

}  // namespace tacodca::attention
