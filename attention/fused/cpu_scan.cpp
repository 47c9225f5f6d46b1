#include "attention/fused/cpu_attention.h"
#include "attention/fused/fused_lstm.h"
#include "attention/fused/fused_scan.h"

namespace tacodca::attention {
namespace {

class CpuScan : public FusedScan {
 public:
  explicit CpuScan(ScanInputs inputs) : in_(std::move(inputs)), layout_(in_.layout) {
    if (in_.attention) record_.emplace(*in_.attention, in_.memory, in_.initial, layout_.rows());
  }

  std::vector<Tensor> forward() override {
    const FusedLstm lstm(in_.weight, in_.context);
    lstm_record_ = lstm.allocate(in_.feed.gates.view(activation_type()));
    const Tensor zeros = at::zeros({layout_.sequences(), in_.weight.size(0) / 4}, at::kFloat);
    std::optional<CpuAttention> attend;
    if (record_) attend.emplace(*in_.attention, in_.context);
    using ops::Rows;
    const Rows hidden_mask(in_.feed.hidden_mask), cell_mask(in_.feed.cell_mask),
        operand(lstm_record_.operand), hidden(lstm_record_.state.hidden), cell(lstm_record_.state.cell);
    LstmRows rows{.kind = in_.feed.kind,
                  .input = Rows(in_.initial.context),
                  .hidden = Rows(zeros),
                  .cell = Rows(zeros)};
    for (std::int64_t step = 0; step < layout_.steps(); ++step) {
      const std::int64_t first = layout_.first_row(step);
      const Tensor widened = is_narrow() ? step_rows(in_.feed.gates, layout_, step).to(at::kFloat) : Tensor();
      rows = {layout_.running(step),
              rows.kind,
              rows.input,
              rows.hidden,
              rows.cell,
              hidden_mask.from(first),
              cell_mask.from(first),
              operand.from(first),
              is_narrow() ? Rows(widened) : Rows(in_.feed.gates).from(first),
              hidden.from(first),
              cell.from(first)};
      lstm.step(rows);
      if (is_narrow()) step_rows(lstm_record_.gates, layout_, step).copy_(widened);
      if (!record_) continue;
      (*attend)(record_->plan(), rows.count, rows.hidden, first, previous_row(step));
      rows.input = Rows(record_->contexts()).from(first);
    }
    if (is_narrow()) narrow_for_backward();
    if (!record_) return {std::exchange(lstm_record_.state.hidden, {})};
    return {lstm_record_.state.hidden, record_->contexts(), record_->alignments()};
  }

  std::vector<Tensor> backward(const std::vector<Tensor>& d_outputs) override {
    FusedLstmBackward lstm(in_.weight, in_.context, layout_);
    const Tensor& d_hidden = d_outputs[0];
    if (!record_) {
      for (std::int64_t step = layout_.steps() - 1; step >= 0; --step) {
        lstm.step(step, in_.feed, lstm_record_, step_rows(d_hidden, layout_, step));
      }
      return {in_.feed.gates, lstm.d_weight(in_.feed, lstm_record_)};
    }

    const CpuAttentionBackward attend(*in_.attention, in_.context);
    const Tensor& d_contexts = d_outputs[1];
    record_->begin_backward(d_contexts, d_outputs[2]);
    for (std::int64_t step = layout_.steps() - 1; step >= 0; --step) {
      const Tensor d_query = step_rows(d_hidden, layout_, step);
      lstm.add_input_gradient(step_rows(d_contexts, layout_, step));
      attend(*record_, d_query, layout_.first_row(step), previous_row(step));
      lstm.step(step, in_.feed, lstm_record_, d_query);
    }
    std::vector<Tensor> gradients = record_->gradients(lstm_record_.state.hidden, in_.context);
    gradients.insert(gradients.begin(),
                     {in_.feed.gates, lstm.d_weight(in_.feed, lstm_record_), d_memory(d_contexts)});
    return gradients;
  }

 private:
  bool is_narrow() const { return in_.feed.gates.scalar_type() != at::kFloat; }
  /// FP16 in a BF16 run too: a sigmoid's slope needs the digits near 1.
  at::ScalarType activation_type() const { return is_narrow() ? at::kHalf : at::kFloat; }

  void narrow_for_backward() {
    // Dropout's rescaling can grow a cell past FP16's range, long after its tanh has lost all slope.
    const float largest = std::numeric_limits<at::Half>::max();
    lstm_record_.state.cell.clamp_(-largest, largest);
    for (Tensor* values : {&in_.feed.hidden_mask, &in_.feed.cell_mask, &lstm_record_.state.cell}) {
      if (values->defined()) *values = values->to(activation_type());
    }
    lstm_record_.operand = lstm_record_.operand.to(in_.feed.gates.scalar_type());
  }

  std::int64_t previous_row(std::int64_t step) const { return step == 0 ? -1 : layout_.first_row(step - 1); }

  Tensor d_memory(const Tensor& d_contexts) const {
    Tensor gradient = at::empty_like(in_.memory.values);
    for (std::int64_t rank = 0; rank < layout_.sequences(); ++rank) {
      std::vector<std::int64_t> rows(layout_.length(layout_.order()[rank]));
      for (std::int64_t step = 0; step < std::ssize(rows); ++step)
        rows[step] = layout_.first_row(step) + rank;
      const Tensor index = at::tensor(rows);
      Tensor out = gradient[rank];
      at::mm_out(out, record_->alignments().index_select(0, index).t(), d_contexts.index_select(0, index));
    }
    return gradient;
  }

  ScanInputs in_;
  const StepLayout& layout_;
  LstmRecord lstm_record_;
  std::optional<AttentionRecord> record_;
};

}  // namespace

c10::intrusive_ptr<FusedScan> make_cpu_scan(ScanInputs inputs) {
  return c10::make_intrusive<CpuScan>(std::move(inputs));
}

}  // namespace tacodca::attention
