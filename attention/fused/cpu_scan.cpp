#include "attention/fused/fused_dca.h"
#include "attention/fused/fused_lstm.h"
#include "attention/fused/fused_scan.h"

namespace tacodca::attention {
namespace {

class CpuScan : public FusedScan {
 public:
  explicit CpuScan(ScanInputs inputs) : in_(std::move(inputs)), layout_(in_.layout) {
    if (in_.dca) dca_.emplace(*in_.dca, in_.memory.values.size(2), in_.context);
  }

  std::vector<Tensor> forward() override {
    const FusedLstm lstm(in_.weight, in_.context);
    lstm_record_ = lstm.allocate(std::exchange(in_.feed.gates, {}));
    const Tensor zeros = at::zeros({layout_.sequences(), in_.weight.size(0) / 4}, at::kFloat);
    LstmState state{zeros, zeros};
    DcaState attention;
    if (dca_) {
      attention = initial_dca_state(in_.memory);
      dca_record_ = dca_->allocate(layout_.rows(), in_.memory.values.size(1));
    }
    for (std::int64_t step = 0; step < layout_.steps(); ++step) {
      const LstmRecord lstm_next = lstm_record_.at_step(layout_, step);
      lstm.step(in_.feed.at_step(layout_, step), attention.context, state, lstm_next);
      state = lstm_next.state;
      if (!dca_) continue;
      const DcaRecord dca_next = dca_record_.at_step(layout_, step);
      dca_->step(state.hidden, attention, in_.memory, dca_next);
      attention = dca_next.state;
    }
    if (!dca_) return {lstm_record_.state.hidden};
    return {lstm_record_.state.hidden, dca_record_.state.context, dca_record_.state.alignment};
  }

  std::vector<Tensor> backward(const std::vector<Tensor>& d_outputs) override {
    FusedLstmBackward lstm(in_.weight, in_.context, layout_);
    const Tensor& d_hidden = d_outputs[0];
    if (!dca_) {
      for (std::int64_t step = layout_.steps() - 1; step >= 0; --step) {
        lstm.step(step, in_.feed, lstm_record_, step_rows(d_hidden, layout_, step));
      }
      return {lstm_record_.gates, lstm.d_weight(lstm_record_)};
    }

    FusedDcaBackward dca(*dca_, in_.memory, layout_);
    const Tensor& d_contexts = d_outputs[1];
    for (std::int64_t step = layout_.steps() - 1; step >= 0; --step) {
      const Tensor d_context = step_rows(d_contexts, layout_, step);
      const Tensor d_query = step_rows(d_hidden, layout_, step);
      lstm.add_input_gradient(d_context);
      dca.step(step, dca_record_, d_context, step_rows(d_outputs[2], layout_, step), d_query);
      lstm.step(step, in_.feed, lstm_record_, d_query);
    }
    std::vector<Tensor> gradients =
        dca.buffers().d_weights(dca_record_, lstm_record_.state.hidden, in_.context);
    gradients.insert(gradients.begin(), {lstm_record_.gates, lstm.d_weight(lstm_record_),
                                         dca.d_memory(dca_record_, d_contexts)});
    return gradients;
  }

 private:
  ScanInputs in_;
  const StepLayout& layout_;
  std::optional<FusedDca> dca_;
  LstmRecord lstm_record_;
  DcaRecord dca_record_;
};

}  // namespace

c10::intrusive_ptr<FusedScan> make_cpu_scan(ScanInputs inputs) {
  return c10::make_intrusive<CpuScan>(std::move(inputs));
}

}  // namespace tacodca::attention
