#include "model/pass.h"

#include "attention/rows.h"
#include "io/hash.h"

namespace tacodca::model {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

/// keys: [rows], int64.
Tensor dropped(const Tensor& values, const Tensor& keys, float rate) {
  const Tensor source = values.stride(1) == 1 ? values : values.contiguous();
  Tensor result = at::empty(values.sizes(), at::kFloat);
  const attention::Rows from(source), to(result);
  const auto* row_keys = keys.const_data_ptr<std::int64_t>();
  const auto width = static_cast<int>(values.size(1));
  attention::for_each_piece(values.size(0), 8 * width, [&](std::int64_t row) {
    kernels::cpu_kernels().dropout(from[row], to[row], width, row_keys[row], rate);
  });
  return result;
}

/// Draws the mask again in the backward pass, which is quicker than keeping it.
struct Drop : torch::autograd::Function<Drop> {
  static Tensor forward(AutogradContext* context, const Tensor& values, const Tensor& keys, float rate) {
    context->save_for_backward({keys});
    context->saved_data["rate"] = static_cast<double>(rate);
    return dropped(values, keys, rate);
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const auto rate = static_cast<float>(context->saved_data["rate"].toDouble());
    return {dropped(gradients[0], context->get_saved_variables()[0], rate), Tensor(), Tensor()};
  }
};

}  // namespace

Dropout::Dropout(const std::string& name, double rate, bool always)
    : site_key_(io::hash_bytes(name)), rate_(static_cast<float>(rate)), always_(always) {}

Tensor Dropout::drop(const Tensor& values, const std::vector<std::int64_t>& row_keys) const {
  return Drop::apply(values, at::tensor(row_keys), rate_);
}

}  // namespace tacodca::model
