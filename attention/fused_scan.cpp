#include "attention/fused_scan.h"

#include <optional>

#include "attention/fused_dca.h"
#include "attention/fused_lstm.h"

namespace tacodca::attention {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

Tensor plain(const Tensor& tensor) {
  return tensor.defined() ? tensor.detach().to(at::kFloat).contiguous() : tensor;
}

/// One run of an LSTM, with or without attention, and all that its backward pass needs.
class Scan : public torch::CustomClassHolder {
 public:
  Scan(const LstmFeed& feed, const Tensor& weight, StepLayout layout)
      : format_(ProductFormat::current()),
        layout_(std::move(layout)),
        feed_{feed.disposable ? plain(feed.gates) : plain(feed.gates).clone(), plain(feed.hidden_mask),
              plain(feed.cell_mask)},
        weight_(plain(weight)) {}

  void attend(const DcaWeights& weights, const Memory& memory) {
    memory_ = {plain(memory.values), memory.lengths};
    dca_.emplace(weights, memory.values.size(2));
  }

  /// Hidden states, then with attention contexts and alignments.
  variable_list forward() {
    const FusedLstm lstm(weight_, format_);
    lstm_record_ = lstm.allocate(std::exchange(feed_.gates, {}));
    const Tensor zeros = at::zeros({layout_.sequences(), weight_.size(0) / 4}, at::kFloat);
    LstmState state{zeros, zeros};
    DcaState attention;
    if (dca_) {
      attention = initial_dca_state(memory_);
      dca_record_ = dca_->allocate(layout_.rows(), memory_.values.size(1));
    }
    for (std::int64_t step = 0; step < layout_.steps(); ++step) {
      const LstmRecord lstm_next = lstm_record_.at_step(layout_, step);
      lstm.step(feed_.at_step(layout_, step), attention.context, state, lstm_next);
      state = lstm_next.state;
      if (!dca_) continue;
      const DcaRecord dca_next = dca_record_.at_step(layout_, step);
      dca_->step(state.hidden, attention, memory_, dca_next);
      attention = dca_next.state;
    }

    // Aliases, because an output points to this object through its autograd node.
    if (!dca_) return {lstm_record_.state.hidden.detach()};
    return {lstm_record_.state.hidden.detach(), dca_record_.state.context.detach(),
            dca_record_.state.alignment.detach()};
  }

  /// Gradients of the gates and the weight, then with attention of the memory and DcaWeights::tensors().
  variable_list backward(const variable_list& d_outputs) const {
    FusedLstmBackward lstm(weight_, format_, layout_);
    const Tensor d_hidden = writable(d_outputs[0], lstm_record_.state.hidden);
    if (!dca_) {
      for (std::int64_t step = layout_.steps() - 1; step >= 0; --step) {
        lstm.step(step, feed_, lstm_record_, step_rows(d_hidden, layout_, step));
      }
      return {lstm_record_.gates, lstm.d_weight(lstm_record_)};
    }

    FusedDcaBackward dca(*dca_, memory_, layout_);
    const Tensor d_contexts = writable(d_outputs[1], dca_record_.state.context);
    const Tensor d_alignments = plain(d_outputs[2]);
    for (std::int64_t step = layout_.steps() - 1; step >= 0; --step) {
      const Tensor d_context = step_rows(d_contexts, layout_, step);
      const Tensor d_query = step_rows(d_hidden, layout_, step);
      lstm.add_input_gradient(d_context);
      dca.step(step, dca_record_, d_context, step_rows(d_alignments, layout_, step), d_query);
      lstm.step(step, feed_, lstm_record_, d_query);
    }
    variable_list gradients{lstm_record_.gates, lstm.d_weight(lstm_record_),
                            dca.d_memory(dca_record_, d_contexts)};
    for (Tensor& gradient : dca.d_weights(dca_record_, lstm_record_.state.hidden)) {
      gradients.push_back(std::move(gradient));
    }
    return gradients;
  }

 private:
  static Tensor writable(const Tensor& gradient, const Tensor& output) {
    return gradient.defined() ? gradient.clone(at::MemoryFormat::Contiguous) : at::zeros_like(output);
  }

  ProductFormat format_;
  StepLayout layout_;
  LstmFeed feed_;
  Tensor weight_;
  LstmRecord lstm_record_;
  std::optional<FusedDca> dca_;
  Memory memory_;
  DcaRecord dca_record_;
};

/// Ties a Scan into autograd. `inputs` are the tensors that Scan::backward gives gradients for.
struct ScanNode : torch::autograd::Function<ScanNode> {
  static variable_list forward(AutogradContext* context, at::TensorList /*inputs*/,
                               const c10::intrusive_ptr<Scan>& scan) {
    const NoAutocast no_autocast;
    context->set_materialize_grads(false);
    context->saved_data["scan"] = c10::IValue::make_capsule(scan);
    return scan->forward();
  }

  static variable_list backward(AutogradContext* context, const variable_list& d_outputs) {
    const NoAutocast no_autocast;
    const c10::IValue saved = std::exchange(context->saved_data["scan"], {});
    TORCH_CHECK(saved.isCapsule(), "the fused scan has one backward pass; use the reference path for more");
    const auto scan = c10::static_intrusive_pointer_cast<Scan>(saved.toCapsule());
    variable_list gradients = scan->backward(d_outputs);
    gradients.emplace_back();  // For the `scan` argument.
    return gradients;
  }
};

}  // namespace

Tensor fused_lstm_scan(const LstmFeed& feed, const Tensor& weight, const StepLayout& layout) {
  const std::vector<Tensor> inputs{feed.gates, weight};
  return ScanNode::apply(at::TensorList(inputs), c10::make_intrusive<Scan>(feed, weight, layout))[0];
}

AttentionOutputs fused_attention_scan(const LstmFeed& feed, const Tensor& weight, const DcaWeights& dca,
                                      const Memory& memory, const StepLayout& layout) {
  std::vector<Tensor> inputs = dca.tensors();
  inputs.insert(inputs.begin(), {feed.gates, weight, memory.values});
  const auto scan = c10::make_intrusive<Scan>(feed, weight, layout);
  scan->attend(dca, memory);
  const variable_list outputs = ScanNode::apply(at::TensorList(inputs), scan);
  return {outputs[0], outputs[1], outputs[2]};
}

}  // namespace tacodca::attention
