#include "attention/lstm.h"

#include "attention/fused/fused_scan.h"
#include "ops/matmul.h"

namespace tacodca::attention {

void check_lstm(const LstmFeed& feed, const Tensor& weight, std::int64_t input_width,
                const StepLayout& layout) {
  const std::int64_t width = weight.size(0) / 4;
  TORCH_CHECK(weight.sizes() == at::IntArrayRef({4 * width, input_width + width}), "an LSTM weight of ",
              weight.sizes(), " does not fit ", input_width, " inputs");
  TORCH_CHECK(feed.gates.sizes() == at::IntArrayRef({layout.rows(), 4 * width}), "LSTM gates of ",
              feed.gates.sizes(), " do not fit ", layout.rows(), " rows of width ", width);
  for (const Tensor& mask : {feed.hidden_mask, feed.cell_mask}) {
    TORCH_CHECK(!mask.defined() || mask.sizes() == at::IntArrayRef({layout.rows(), width}),
                "a dropout mask of ", mask.sizes(), " does not fit ", layout.rows(), " rows of width ",
                width);
  }
}

LstmState zero_state(const Tensor& weight, const StepLayout& layout) {
  const Tensor zeros = weight.new_zeros({layout.sequences(), weight.size(0) / 4});
  return {zeros, zeros};
}

Tensor step_rows(const Tensor& rows, const StepLayout& layout, std::int64_t step) {
  return rows.defined() ? rows.narrow(0, layout.first_row(step), layout.running(step)) : rows;
}

LstmFeed LstmFeed::at_step(const StepLayout& layout, std::int64_t step) const {
  return {step_rows(gates, layout, step), step_rows(hidden_mask, layout, step),
          step_rows(cell_mask, layout, step), /*disposable=*/false, kind};
}

std::vector<LstmFeed> LstmFeed::split(const StepLayout& layout) const {
  std::vector<std::int64_t> sizes(layout.steps());
  for (std::int64_t step = 0; step < layout.steps(); ++step) sizes[step] = layout.running(step);
  std::vector<LstmFeed> feeds;
  for (const Tensor& step_gates : gates.split_with_sizes(sizes)) {
    const std::int64_t step = std::ssize(feeds);
    feeds.push_back({step_gates, step_rows(hidden_mask, layout, step), step_rows(cell_mask, layout, step),
                     /*disposable=*/false, kind});
  }
  return feeds;
}

LstmState lstm_cell(const LstmFeed& feed, const Tensor& product, const Tensor& previous_cell) {
  const std::vector<Tensor> gates = (feed.gates + product).chunk(4, 1);
  Tensor cell;
  Tensor hidden;
  if (feed.kind == kernels::CellKind::kGru) {
    const Tensor candidate = (gates[2] + gates[0].sigmoid() * gates[3]).tanh();
    hidden = cell = candidate + gates[1].sigmoid() * (previous_cell - candidate);
  } else {
    cell = gates[1].sigmoid() * previous_cell + gates[0].sigmoid() * gates[2].tanh();
    hidden = gates[3].sigmoid() * cell.tanh();
  }
  return {feed.hidden_mask.defined() ? hidden * feed.hidden_mask : hidden,
          feed.cell_mask.defined() ? cell * feed.cell_mask : cell};
}

LstmState lstm_step(const LstmFeed& feed, const Tensor& input, const LstmState& previous,
                    const Tensor& weight, const ops::ExecutionContext& context) {
  ops::ExecutionContext plain = context;
  plain.kernels = ops::Kernels::kReference;
  const std::int64_t rows = feed.gates.size(0);
  Tensor operand = previous.hidden.narrow(0, 0, rows);
  if (input.defined()) operand = at::cat({input.narrow(0, 0, rows), operand}, 1);
  return lstm_cell(feed, ops::linear(operand, weight, plain), previous.cell.narrow(0, 0, rows));
}

Tensor lstm_scan(const LstmFeed& feed, const Tensor& weight, const StepLayout& layout,
                 const ops::ExecutionContext& context) {
  check_lstm(feed, weight, 0, layout);
  if (context.fused()) return fused_lstm_scan(feed, weight, layout, context);

  LstmState state = zero_state(weight, layout);
  std::vector<Tensor> hidden;
  for (const LstmFeed& step : feed.split(layout)) {
    state = lstm_step(step, {}, state, weight, context);
    hidden.push_back(state.hidden);
  }
  return at::cat(hidden);
}

}  // namespace tacodca::attention
