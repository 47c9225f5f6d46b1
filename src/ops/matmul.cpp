#include "ops/matmul.h"

#include "ops/packed_matrix.h"

namespace tacodca::attention {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

struct Linear : torch::autograd::Function<Linear> {
  static Tensor forward(AutogradContext* context, const Tensor& input, const Tensor& weight,
                        const std::optional<Tensor>& bias, ProductChoice product) {
    context->save_for_backward({input, weight});
    context->saved_data["biased"] = bias.has_value();
    product.save(context);
    return product(input, weight.t(), bias.value_or(Tensor()));
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const ProductChoice product = ProductChoice::saved(context);
    const variable_list saved = context->get_saved_variables();
    const Tensor& gradient = gradients[0];
    return {context->needs_input_grad(0) ? product(gradient, saved[1]) : Tensor(),
            context->needs_input_grad(1) ? product(gradient.t(), saved[0]) : Tensor(),
            context->saved_data["biased"].toBool() ? gradient.sum(0) : Tensor(), Tensor()};
  }
};

}  // namespace

Tensor multiply(const Tensor& left, const Tensor& right, ProductFormat format, Path path,
                const Tensor& bias) {
  if (left.is_cpu() && path == Path::kFused) return PackedMatrix(right, format).multiplied(left, bias);
  const NoAutocast no_autocast;
  Tensor product = left.is_cpu() ? format.rounded(at::mm(format.rounded(left), format.rounded(right)))
                                 : at::mm(left.to(format.type()), right.to(format.type())).to(at::kFloat);
  return bias.defined() ? product.add_(bias) : product;
}

Tensor autocast_linear(const Tensor& input, const Tensor& weight, Path path, const Tensor& bias) {
  return Linear::apply(input, weight, bias.defined() ? std::optional(bias) : std::nullopt,
                       ProductChoice{ProductFormat::current(input.device()), path});
}

void ProductChoice::save(AutogradContext* context) const {
  context->saved_data["rounding"] = static_cast<std::int64_t>(format.rounding);
  context->saved_data["path"] = static_cast<std::int64_t>(path);
}

ProductChoice ProductChoice::saved(AutogradContext* context) {
  return {{static_cast<kernels::Rounding>(context->saved_data["rounding"].toInt())},
          static_cast<Path>(context->saved_data["path"].toInt())};
}

}  // namespace tacodca::attention
