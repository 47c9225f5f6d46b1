#include "attention/fused/fused_scan.h"

namespace tacodca::attention {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

Tensor plain(const Tensor& tensor) {
  return tensor.defined() ? tensor.detach().to(at::kFloat).contiguous() : tensor;
}

ScanInputs lstm_inputs(const LstmFeed& feed, const Tensor& weight, const StepLayout& layout,
                       const ops::ExecutionContext& context) {
  const bool narrow = weight.is_cpu() && at::isReducedFloatingType(feed.gates.scalar_type());
  const Tensor gates = narrow ? feed.gates.detach().contiguous() : plain(feed.gates);
  return {context,
          layout,
          {feed.disposable ? gates : gates.clone(), plain(feed.hidden_mask), plain(feed.cell_mask),
           /*disposable=*/true, feed.kind},
          plain(weight)};
}

/// Ties a FusedScan into autograd. `inputs` are the tensors that its backward pass gives gradients for.
struct ScanNode : torch::autograd::Function<ScanNode> {
  static variable_list forward(AutogradContext* node, at::TensorList /*inputs*/,
                               const c10::intrusive_ptr<FusedScan>& scan) {
    const ops::NoAutocast no_autocast;
    node->set_materialize_grads(false);
    variable_list outputs = scan->forward();
    node->saved_data["scan"] = c10::IValue::make_capsule(scan);
    variable_list zeros;
    for (Tensor& output : outputs) {
      zeros.push_back(output.new_zeros({}).expand_as(output));
      output = output.detach();  // An alias, because an output points to the scan through its autograd node.
    }
    node->saved_data["zeros"] = zeros;
    return outputs;
  }

  static variable_list backward(AutogradContext* node, variable_list d_outputs) {
    const ops::NoAutocast no_autocast;
    const c10::IValue saved = std::exchange(node->saved_data["scan"], {});
    TORCH_CHECK(saved.isCapsule(), "the fused scan has one backward pass; use the reference path for more");
    const variable_list zeros = node->saved_data["zeros"].toTensorVector();
    for (std::size_t index = 0; index < zeros.size(); ++index) {
      Tensor& gradient = d_outputs[index];
      if (index == 2) {
        gradient = plain(gradient);
      } else {
        gradient = (gradient.defined() ? gradient : zeros[index]).clone(at::MemoryFormat::Contiguous);
      }
    }
    variable_list gradients =
        c10::static_intrusive_pointer_cast<FusedScan>(saved.toCapsule())->backward(d_outputs);
    gradients.emplace_back();  // For the `scan` argument.
    return gradients;
  }
};

variable_list run_scan(const std::vector<Tensor>& leaves, ScanInputs inputs) {
  for (const Tensor& leaf : leaves) {
    TORCH_CHECK(leaf.device() == inputs.weight.device(), "a scan was given tensors on ", leaf.device(),
                " and on ", inputs.weight.device());
  }
  const auto make = inputs.weight.is_cpu() ? make_cpu_scan : make_gpu_scan;
  return ScanNode::apply(at::TensorList(leaves), make(std::move(inputs)));
}

}  // namespace

Tensor fused_lstm_scan(const LstmFeed& feed, const Tensor& weight, const StepLayout& layout,
                       const ops::ExecutionContext& context) {
  return run_scan({feed.gates, weight}, lstm_inputs(feed, weight, layout, context))[0];
}

AttentionOutputs fused_attention_scan(const LstmFeed& feed, const Tensor& weight,
                                      const KernelWeights& attention, const State& initial,
                                      const Memory& memory, const StepLayout& layout,
                                      const ops::ExecutionContext& context) {
  std::vector<Tensor> leaves{feed.gates, weight, memory.values, attention.query};
  for (const Tensor& optional : {attention.query_bias, attention.output, memory_keys(initial)}) {
    if (optional.defined()) leaves.push_back(optional);
  }
  leaves.insert(leaves.end(), attention.others.begin(), attention.others.end());
  ScanInputs inputs = lstm_inputs(feed, weight, layout, context);
  inputs.attention = attention;
  inputs.initial.alignment = plain(initial.alignment);
  inputs.initial.context = plain(initial.context);
  std::ranges::transform(initial.carried, std::back_inserter(inputs.initial.carried), plain);
  inputs.memory = {plain(memory.values), memory.lengths};
  const variable_list outputs = run_scan(leaves, std::move(inputs));
  return {outputs[0], outputs[1], outputs[2]};
}

}  // namespace tacodca::attention
