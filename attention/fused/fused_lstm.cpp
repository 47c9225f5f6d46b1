#include "attention/fused/fused_lstm.h"

namespace tacodca::attention {
namespace {

/// About what a cell's five exponentials and divisions cost, in multiplies.
constexpr std::int64_t kCellCost = 150;

kernels::LstmCell cell_of(const LstmRows& rows, std::int64_t row, std::int64_t width) {
  return {static_cast<int>(width), rows.previous_cell[row], rows.hidden_mask[row],
          rows.cell_mask[row],     rows.gates[row],         rows.kind};
}

}  // namespace

FusedLstm::FusedLstm(const Tensor& weight, const ops::ExecutionContext& context)
    : weight_(ops::pack(weight.t(), context)), operand_width_(weight.size(1)), cpu_(context.cpu) {}

LstmRecord FusedLstm::allocate(Tensor gates) const {
  const std::int64_t rows = gates.size(0);
  const auto matrix = [&](std::int64_t columns) { return at::empty({rows, columns}, at::kFloat); };
  const std::int64_t width = weight_.columns() / 4;
  return {matrix(operand_width_), std::move(gates), {matrix(width), matrix(width)}};
}

void FusedLstm::step(const LstmRows& rows, const float* bias) const {
  const std::int64_t width = weight_.columns() / 4;
  const std::int64_t input_width = operand_width_ - width;
  for (std::int64_t row = 0; row < rows.count; ++row) {
    std::copy_n(rows.input[row], input_width, rows.operand[row]);
    std::copy_n(rows.previous_hidden[row], width, rows.operand[row] + input_width);
  }
  weight_.multiply(rows.count, rows.operand, rows.gates, bias, /*accumulate=*/bias == nullptr);
  ops::parallel_for_each(rows.count, kCellCost * width, [&](std::int64_t row) {
    cpu_->lstm_forward(cell_of(rows, row, width), {rows.hidden[row], rows.cell[row]});
  });
}

FusedLstmBackward::FusedLstmBackward(const Tensor& weight, const ops::ExecutionContext& context,
                                     const StepLayout& layout)
    : weight_(weight, context),
      context_(context),
      layout_(layout),
      d_operand_(at::zeros({layout.sequences(), weight.size(1)}, at::kFloat)),
      d_cell_(at::zeros({layout.sequences(), weight.size(0) / 4}, at::kFloat)),
      first_cell_(at::zeros_like(d_cell_)) {}

void FusedLstmBackward::step(std::int64_t step, const LstmFeed& feed, const LstmRecord& record,
                             const Tensor& d_hidden) {
  const std::int64_t rows = layout_.running(step);
  const std::int64_t width = d_cell_.size(1);
  const std::int64_t input_width = d_operand_.size(1) - width;
  const auto widened = [&](const Tensor& all, std::int64_t at) {
    return all.defined() ? step_rows(all, layout_, at).to(at::kFloat) : all;
  };
  const Tensor previous_cell = step == 0 ? first_cell_ : widened(record.state.cell, step - 1);
  const LstmFeed wide{widened(record.gates, step), widened(feed.hidden_mask, step),
                      widened(feed.cell_mask, step),
                      /*disposable=*/true, feed.kind};
  const LstmRows cells{.kind = feed.kind,
                       .previous_cell = ops::Rows(previous_cell),
                       .hidden_mask = ops::Rows(wide.hidden_mask),
                       .cell_mask = ops::Rows(wide.cell_mask),
                       .gates = ops::Rows(wide.gates)};
  const ops::Rows hidden(d_hidden), carried(d_operand_), cell(d_cell_);
  ops::parallel_for_each(rows, kCellCost * width / 2, [&](std::int64_t row) {
    context_.cpu->lstm_backward(cell_of(cells, row, width),
                                {hidden[row], carried[row] + input_width, cell[row]});
  });
  step_rows(feed.gates, layout_, step).copy_(wide.gates);
  if (step > 0) weight_.multiply(wide.gates, d_operand_.narrow(0, 0, rows));
}

void FusedLstmBackward::add_input_gradient(const Tensor& d_input) const {
  d_input.add_(d_operand_.narrow(0, 0, d_input.size(0)).narrow(1, 0, d_input.size(1)));
}

Tensor FusedLstmBackward::d_weight(const LstmFeed& feed, const LstmRecord& record) const {
  return ops::matmul(feed.gates.t(), record.operand, context_);
}

}  // namespace tacodca::attention
