#include "ops/matmul.h"

#include "ops/packed_matrix.h"
#include "ops/saved.h"

namespace tacodca::ops {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

/// Rows of a 16-bit tensor that are widened at a time, so that it never exists whole in FP32.
constexpr std::int64_t kWidenedRows = 384;

Tensor column_sums(const Tensor& matrix, at::ScalarType type) {
  if (matrix.scalar_type() == type) return matrix.sum(0);
  Tensor sums = matrix.new_zeros({matrix.size(1)}, type);
  for (const Tensor& rows : matrix.split(kWidenedRows)) sums += rows.sum(0, /*keepdim=*/false, type);
  return sums;
}

Tensor packed_matmul(const Tensor& left, const Tensor& right, const ExecutionContext& context,
                     const Tensor& bias, at::ScalarType result_type) {
  const at::NoGradGuard no_grad;
  const PackedMatrix packed = pack(right.to(at::kFloat), context);
  if (left.scalar_type() == at::kFloat && result_type == at::kFloat) return packed.multiplied(left, bias);
  Tensor result = at::empty({left.size(0), right.size(1)}, result_type);
  for (std::int64_t first = 0; first < left.size(0); first += kWidenedRows) {
    const auto part = [&](const Tensor& whole) { return whole.slice(0, first, first + kWidenedRows); };
    part(result).copy_(packed.multiplied(part(left).to(at::kFloat), bias));
  }
  return result;
}

struct Linear : torch::autograd::Function<Linear> {
  static Tensor forward(AutogradContext* node, const Tensor& input, const Tensor& weight,
                        const std::optional<Tensor>& bias, const ExecutionContext& context,
                        at::ScalarType saved_type, at::ScalarType result_type) {
    node->save_for_backward({saved_type == at::kFloat ? input : input.to(saved_type), weight});
    node->saved_data["biased"] = bias.has_value();
    save(node, "context", context);
    return matmul(input, weight.t(), context, bias.value_or(Tensor()), result_type);
  }

  static variable_list backward(AutogradContext* node, const variable_list& gradients) {
    const auto context = saved<ExecutionContext>(node, "context");
    const variable_list operands = node->get_saved_variables();
    const Tensor& gradient = gradients[0];
    return {node->needs_input_grad(0) ? matmul(gradient, operands[1], context) : Tensor(),
            node->needs_input_grad(1) ? matmul(gradient.t(), operands[0], context) : Tensor(),
            node->saved_data["biased"].toBool() ? column_sums(gradient, operands[1].scalar_type()) : Tensor(),
            Tensor(),
            Tensor(),
            Tensor()};
  }
};

}  // namespace

Tensor matmul(const Tensor& left, const Tensor& right, const ExecutionContext& context, const Tensor& bias,
              at::ScalarType result_type) {
  if (left.is_cpu() && context.fused()) return packed_matmul(left, right, context, bias, result_type);
  const NoAutocast no_autocast;
  const MatmulPrecision precision = context.matmul_precision();
  const auto operand = [&](const Tensor& rows, Integers integers) {
    return rounded_to(integers, precision.rounded(rows));
  };
  Tensor result = left.is_cpu()
                      ? precision.rounded(at::mm(operand(left, context.precise().integers),
                                                 operand(right.t(), context.integers).t()))
                      : at::mm(left.to(precision.type()), right.to(precision.type())).to(at::kFloat);
  return bias.defined() ? result.add_(bias) : result;
}

Tensor linear(const Tensor& input, const Tensor& weight, const ExecutionContext& context, const Tensor& bias,
              at::ScalarType result_type) {
  if (!at::GradMode::is_enabled()) return matmul(input, weight.t(), context, bias, result_type);
  return Linear::apply(input, weight, bias.defined() ? std::optional(bias) : std::nullopt, context,
                       context.saved_type(), result_type);
}

}  // namespace tacodca::ops
