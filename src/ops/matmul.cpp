#include "ops/matmul.h"

#include "ops/packed_matrix.h"
#include "ops/saved.h"

namespace tacodca::ops {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

struct Linear : torch::autograd::Function<Linear> {
  static Tensor forward(AutogradContext* node, const Tensor& input, const Tensor& weight,
                        const std::optional<Tensor>& bias, const ExecutionContext& context,
                        at::ScalarType saved_type) {
    node->save_for_backward({saved_type == at::kFloat ? input : input.to(saved_type), weight});
    node->saved_data["biased"] = bias.has_value();
    save(node, "context", context);
    return matmul(input, weight.t(), context, bias.value_or(Tensor()));
  }

  static variable_list backward(AutogradContext* node, const variable_list& gradients) {
    const auto context = saved<ExecutionContext>(node, "context");
    const variable_list operands = node->get_saved_variables();
    const Tensor& gradient = gradients[0];
    return {node->needs_input_grad(0) ? matmul(gradient, operands[1], context) : Tensor(),
            node->needs_input_grad(1) ? matmul(gradient.t(), operands[0].to(gradient.dtype()), context)
                                      : Tensor(),
            node->saved_data["biased"].toBool() ? gradient.sum(0) : Tensor(), Tensor(), Tensor()};
  }
};

}  // namespace

Tensor matmul(const Tensor& left, const Tensor& right, const ExecutionContext& context, const Tensor& bias) {
  if (left.is_cpu() && context.fused()) return PackedMatrix(right, context).multiplied(left, bias);
  const NoAutocast no_autocast;
  const MatmulPrecision precision = context.matmul_precision();
  Tensor result = left.is_cpu()
                      ? precision.rounded(at::mm(precision.rounded(left), precision.rounded(right)))
                      : at::mm(left.to(precision.type()), right.to(precision.type())).to(at::kFloat);
  return bias.defined() ? result.add_(bias) : result;
}

Tensor linear(const Tensor& input, const Tensor& weight, const ExecutionContext& context,
              const Tensor& bias) {
  return Linear::apply(input, weight, bias.defined() ? std::optional(bias) : std::nullopt, context,
                       context.saved_type());
}

}  // namespace tacodca::ops
