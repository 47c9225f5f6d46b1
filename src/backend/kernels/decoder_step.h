#pragma once

// Autoregressive decoding on a GPU. Between two matmuls, a block finishes one layer of its sequence from the
// last product, and joins the next layer's inputs into the next operand.

#include "backend/block_executor.h"
#include "backend/kernels/attention_step.h"
#include "backend/kernels/cells.h"
#include "backend/scan_plan.h"

namespace tacodca::kernels {

/// The attention's scratch: shared memory, or global memory if the text is too long for it.
template <class Block>
TACODCA_BODY float* attention_scratch(const Block& block, const AttentionPlan& plan, const AttentionRow& row,
                                      std::int64_t sequence) {
  const bool fits = kReductionFloats + scratch_floats(plan.model, row.tokens) <= block.shared_floats();
  return fits ? block.shared() + kReductionFloats : plan.scratch + sequence * plan.scratch_floats;
}

template <class Block>
class DecoderStep {
 public:
  TACODCA_BODY DecoderStep(const Block& block, const ScanPlan& plan, int sequence)
      : block_(block), executor_(block), plan_(plan), decoder_(plan.decoder), sequence_(sequence) {}

  /// `matmuls` is the number of the chunk's matmuls that are done.
  TACODCA_BODY void run(int matmuls) const {
    const int count = decoder_.layer_count;
    if (matmuls > 0) finish(decoder_.layers[(matmuls - 1) % count], (matmuls - 1) / count);
    if (matmuls < count * plan_.steps) join_inputs(decoder_.layers[matmuls % count], matmuls / count);
  }

 private:
  TACODCA_BODY std::int64_t row_before(int step) const {
    return std::int64_t{step} * decoder_.sequences + sequence_;
  }

  TACODCA_BODY void join_inputs(const DecoderLayer& layer, int step) const {
    float* operand = decoder_.operand + sequence_ * layer.operands;
    for (const LayerInput& input : layer.inputs) {
      if (input.width == 0) break;
      const float* from = input.rows + row_before(step) * input.stride;
      executor_.each_scalar(input.width, [&](int i) { operand[i] = from[i]; });
      operand += input.width;
    }
  }

  TACODCA_BODY void finish(const DecoderLayer& layer, int step) const {
    float* sums = decoder_.product + sequence_ * layer.products;
    if (layer.bias != nullptr)
      executor_.each_scalar(layer.products, [&](int i) { sums[i] += layer.bias[i]; });
    const std::int64_t before = row_before(step);
    const std::int64_t row = row_before(step + 1);
    if (layer.kind == LayerKind::kAttention) {
      const AttentionModel model = plan_.attention.model;
      const AttentionRow attended = plan_.attention.row_of(sequence_, row, step == 0 ? -1 : before);
      executor_.each_scalar(model.width, [&](int i) { attended.key[i] = sums[i]; });
      attention_forward(executor_, model, attended,
                        attention_scratch(block_, plan_.attention, attended, sequence_));
    } else if (layer.kind == LayerKind::kRnn) {
      const int width = layer.products / 4;
      float* hidden = layer.out + row * width;
      cell_forward(executor_, {width, layer.cell + before * width, nullptr, nullptr, sums, layer.cell_kind},
                   {hidden, layer.cell + row * width});
      if (layer.residual == nullptr) return;
      executor_.each_scalar(
          width, [&](int i) { layer.sum[row * width + i] = layer.residual[row * width + i] + hidden[i]; });
    } else {
      const int width = layer.products;
      executor_.each_scalar(width, [&](int i) {
        layer.out[row * width + i] = layer.kind == LayerKind::kPrenet
                                         ? executor_.larger(sums[i], 0.0F) * layer.mask[before * width + i]
                                         : sums[i];
      });
    }
  }

  const Block& block_;
  const BlockExecutor<Block> executor_;
  const ScanPlan& plan_;
  const DecoderPlan& decoder_;
  const std::int64_t sequence_;
};

}  // namespace tacodca::kernels
