#include "attention/product.h"

#include "attention/kernels/dispatch.h"

namespace tacodca::attention {
namespace {

using kernels::Rounding;
using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

void round_into(const Tensor& from, const Tensor& to, Rounding rounding) {
  const float* source = from.const_data_ptr<float>();
  auto* target = to.data_ptr<float>();
  at::parallel_for(0, from.numel(), 1 << 15, [&](std::int64_t begin, std::int64_t end) {
    kernels::cpu_kernels().round(source + begin, target + begin, end - begin, rounding);
  });
}

struct Linear : torch::autograd::Function<Linear> {
  static Tensor forward(AutogradContext* context, const Tensor& input, const Tensor& weight,
                        ProductFormat format) {
    const Tensor left = format.operand(input);
    const Tensor right = format.operand(weight);
    context->save_for_backward({left, right});
    context->saved_data["rounding"] = static_cast<std::int64_t>(format.rounding());
    return format.result(at::mm(left, right.t()));
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const NoAutocast no_autocast;
    const ProductFormat format(static_cast<Rounding>(context->saved_data["rounding"].toInt()));
    const variable_list saved = context->get_saved_variables();
    const Tensor gradient = format.operand(gradients[0]);
    return {context->needs_input_grad(0) ? format.result(at::mm(gradient, saved[1])) : Tensor(),
            context->needs_input_grad(1) ? format.result(at::mm(gradient.t(), saved[0])) : Tensor(), Tensor()};
  }
};

}  // namespace

ProductFormat ProductFormat::current() {
  if (!at::autocast::is_autocast_enabled(at::kCPU)) return {};
  return ProductFormat(at::autocast::get_autocast_dtype(at::kCPU) == at::kHalf ? Rounding::kFloat16
                                                                               : Rounding::kBFloat16);
}

bool ProductFormat::native() const {
  return rounding_ == Rounding::kBFloat16 && kernels::has_bf16_instructions();
}

Tensor ProductFormat::rounded(const Tensor& values) const {
  if (rounding_ == Rounding::kNone) return values;
  Tensor result = at::empty(values.sizes(), values.options());
  round_into(values.contiguous(), result, rounding_);
  return result;
}

Tensor ProductFormat::operand(const Tensor& values) const {
  return native() ? values.to(at::kBFloat16) : rounded(values);
}

Tensor ProductFormat::result(const Tensor& product) const {
  if (native()) return product.to(at::kFloat);
  if (rounding_ == Rounding::kNone) return product;
  Tensor values = product.contiguous();
  round_into(values, values, rounding_);
  return values;
}

Tensor autocast_linear(const Tensor& input, const Tensor& weight, const Tensor& bias) {
  const ProductFormat format = ProductFormat::current();
  const NoAutocast no_autocast;
  Tensor output = Linear::apply(input, weight, format);
  return bias.defined() ? output.add_(bias) : output;
}

}  // namespace tacodca::attention
