#pragma once

// What one block does for one sequence at one step: it finds its rows in the plan, takes the last matmul
// from cuBLAS's buffers, runs the body that the CPU runs too, and leaves the next matmul's operand.

#include "backend/kernels/decoder_step.h"

namespace tacodca::kernels {

/// Whether a sequence has this step. Graphs are launched for more sequences and steps than there are.
constexpr bool is_running(const ScanPlan& plan, int step, int sequence) {
  return step < plan.steps && sequence < plan.first_rows[step + 1] - plan.first_rows[step];
}

constexpr bool has_work(ScanKernel kernel, const ScanPlan& plan, int offset, int sequence) {
  return kernel == ScanKernel::kDecoderLayer ? sequence < plan.decoder.sequences
                                             : is_running(plan, plan.chunk_start + offset, sequence);
}

template <class Block>
class ScanStep {
 public:
  TACODCA_BODY ScanStep(const Block& block, const ScanPlan& plan, int step, int sequence)
      : block_(block),
        executor_(block),
        plan_(plan),
        buffers_(plan.buffers),
        sequence_(sequence),
        row_(plan.first_rows[step] + sequence),
        previous_row_(step == 0 ? -1 : plan.first_rows[step - 1] + sequence),
        is_last_(!is_running(plan, step + 1, sequence)),
        operand_(sequence_ * (buffers_.memory_width + buffers_.width)) {}

  TACODCA_BODY void run_lstm_forward() const {
    const LstmCell cell = lstm_cell();
    const int width = cell.width;
    executor_.each_scalar(4 * width,
                          [&](int i) { cell.gates[i] += load(buffers_.gates, sequence_ * 4 * width + i); });
    float* hidden = plan_.lstm.hidden + row_ * width;
    cell_forward(executor_, cell, {hidden, plan_.lstm.cell + row_ * width});
    executor_.each_scalar(width, [&](int i) {
      store(buffers_.operand, operand_ + buffers_.memory_width + i, hidden[i]);
      buffers_.queries[sequence_ * width + i] = hidden[i];
    });
  }

  TACODCA_BODY void run_attention_forward() const {
    const AttentionModel model = plan_.attention.model;
    const AttentionRow row = plan_.attention.row_of(sequence_, row_, previous_row_);
    executor_.each_scalar(model.width,
                          [&](int i) { row.key[i] = buffers_.keys[sequence_ * model.width + i]; });
    attention_forward(executor_, model, row, attention_scratch(block_, plan_.attention, row, sequence_));
    executor_.each_scalar(model.memory_width,
                          [&](int i) { store(buffers_.operand, operand_ + i, row.context[i]); });
  }

  TACODCA_BODY void run_attention_backward() const {
    const AttentionModel model = plan_.attention.model;
    const AttentionRow row = plan_.attention.row_of(sequence_, row_, previous_row_);
    float* d_context = plan_.attention.d_contexts + row_ * model.memory_width;
    executor_.each_scalar(model.memory_width, [&](int i) { d_context[i] += carried(i); });
    const AttentionGradients grad = plan_.attention.gradients_of(sequence_, row_);
    attention_backward(executor_, model, row, grad,
                       attention_scratch(block_, plan_.attention, row, sequence_));
    executor_.each_scalar(model.width,
                          [&](int i) { buffers_.keys[sequence_ * model.width + i] = grad.key[i]; });
  }

  TACODCA_BODY void run_lstm_backward() const {
    const LstmCell cell = lstm_cell();
    const int width = cell.width;
    float* d_query = buffers_.queries + sequence_ * width;
    executor_.each_scalar(width, [&](int i) {
      d_query[i] = (buffers_.memory_width > 0 ? d_query[i] : 0.0F) + carried(buffers_.memory_width + i);
    });
    cell_backward(executor_, cell,
                  {plan_.lstm.d_hidden + row_ * width, d_query, plan_.lstm.d_cell + sequence_ * width});
    executor_.each_scalar(4 * width,
                          [&](int i) { store(buffers_.gates, sequence_ * 4 * width + i, cell.gates[i]); });
  }

 private:
  TACODCA_BODY LstmCell lstm_cell() const {
    const LstmPlan& lstm = plan_.lstm;
    const int width = buffers_.width;
    return {width,
            previous_row_ < 0 ? lstm.zeros : lstm.cell + previous_row_ * width,
            lstm.hidden_mask ? lstm.hidden_mask + row_ * width : nullptr,
            lstm.cell_mask ? lstm.cell_mask + row_ * width : nullptr,
            lstm.gates + row_ * 4 * width,
            lstm.kind};
  }

  /// The gradient of what the next step was given. After a sequence's end, the buffer holds leftovers.
  TACODCA_BODY float carried(int column) const {
    return is_last_ ? 0.0F : load(buffers_.operand, operand_ + column);
  }

  TACODCA_BODY float load(const void* buffer, std::int64_t index) const {
    if (buffers_.rounding == Rounding::kNone) return static_cast<const float*>(buffer)[index];
    return Block::from_half(static_cast<const std::uint16_t*>(buffer)[index], buffers_.rounding);
  }
  TACODCA_BODY void store(void* buffer, std::int64_t index, float value) const {
    if (buffers_.rounding == Rounding::kNone) {
      static_cast<float*>(buffer)[index] = value;
    } else {
      static_cast<std::uint16_t*>(buffer)[index] = Block::to_half(value, buffers_.rounding);
    }
  }

  const Block& block_;
  const BlockExecutor<Block> executor_;
  const ScanPlan& plan_;
  const ScanBuffers buffers_;
  const std::int64_t sequence_;
  const std::int64_t row_;
  const std::int64_t previous_row_;
  const bool is_last_;
  const std::int64_t operand_;  // Where this sequence's row begins in buffers_.operand.
};

template <class Block>
TACODCA_BODY void run_scan_kernel(ScanKernel kernel, const Block& block, const ScanPlan& plan, int offset,
                                  int sequence) {
  if (!has_work(kernel, plan, offset, sequence)) return;
  if (kernel == ScanKernel::kDecoderLayer) return DecoderStep<Block>(block, plan, sequence).run(offset);
  const ScanStep<Block> work(block, plan, plan.chunk_start + offset, sequence);
  if (kernel == ScanKernel::kLstmForward) work.run_lstm_forward();
  if (kernel == ScanKernel::kAttentionForward) work.run_attention_forward();
  if (kernel == ScanKernel::kAttentionBackward) work.run_attention_backward();
  if (kernel == ScanKernel::kLstmBackward) work.run_lstm_backward();
}

}  // namespace tacodca::kernels
