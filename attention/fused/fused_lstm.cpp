#include "attention/fused/fused_lstm.h"

namespace tacodca::attention {
namespace {

/// About what a cell's five exponentials and divisions cost, in multiplies.
constexpr std::int64_t kCellCost = 150;

/// The kernel arguments that forward and backward share.
class Cells {
 public:
  Cells(const LstmFeed& feed, const Tensor& previous_cell, const Tensor& gates)
      : width_(static_cast<int>(previous_cell.size(1))),
        kind_(feed.kind),
        previous_cell_(previous_cell),
        hidden_mask_(feed.hidden_mask),
        cell_mask_(feed.cell_mask),
        gates_(gates) {}

  kernels::LstmCell operator[](std::int64_t row) const {
    return {width_, previous_cell_[row], hidden_mask_[row], cell_mask_[row], gates_[row], kind_};
  }

 private:
  int width_;
  kernels::CellKind kind_;
  ops::Rows previous_cell_, hidden_mask_, cell_mask_, gates_;
};

}  // namespace

LstmRecord LstmRecord::at_step(const StepLayout& layout, std::int64_t step) const {
  return {step_rows(operand, layout, step),
          step_rows(gates, layout, step),
          {step_rows(state.hidden, layout, step), step_rows(state.cell, layout, step)}};
}

FusedLstm::FusedLstm(const Tensor& weight, const ops::ExecutionContext& context)
    : weight_(ops::pack(weight.t(), context)), operand_width_(weight.size(1)), cpu_(context.cpu) {}

LstmRecord FusedLstm::allocate(Tensor gates) const {
  const std::int64_t rows = gates.size(0);
  const auto matrix = [&](std::int64_t columns) { return at::empty({rows, columns}, at::kFloat); };
  const std::int64_t width = weight_.columns() / 4;
  return {matrix(operand_width_), std::move(gates), {matrix(width), matrix(width)}};
}

void FusedLstm::step(const LstmFeed& feed, const Tensor& input, const LstmState& previous,
                     const LstmRecord& next) const {
  const std::int64_t rows = next.gates.size(0);
  const std::int64_t width = weight_.columns() / 4;
  const std::int64_t input_width = operand_width_ - width;
  const ops::Rows inputs(input), previous_hidden(previous.hidden), operand(next.operand);
  for (std::int64_t row = 0; row < rows; ++row) {
    std::copy_n(inputs[row], input_width, operand[row]);
    std::copy_n(previous_hidden[row], width, operand[row] + input_width);
  }
  weight_.multiply(next.operand, next.gates, {}, /*accumulate=*/true);

  const Cells cells(feed, previous.cell, next.gates);
  const ops::Rows hidden(next.state.hidden), cell(next.state.cell);
  ops::parallel_for_each(rows, kCellCost * width,
                         [&](std::int64_t row) { cpu_->lstm_forward(cells[row], {hidden[row], cell[row]}); });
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
  const Cells cells(wide, previous_cell, wide.gates);
  const ops::Rows hidden(d_hidden), carried(d_operand_), cell(d_cell_);
  ops::parallel_for_each(rows, kCellCost * width / 2, [&](std::int64_t row) {
    context_.cpu->lstm_backward(cells[row], {hidden[row], carried[row] + input_width, cell[row]});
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
