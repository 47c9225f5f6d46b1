#include "ops/dropout.h"

#include "ops/device.h"
#include "ops/rows.h"
#include "io/hash.h"

namespace tacodca::model {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

Tensor dropped(const Tensor& values, const Noise& noise) {
  const Tensor source = values.stride(1) == 1 ? values : values.contiguous();
  Tensor result = values.new_empty(values.sizes());
  const auto width = static_cast<int>(values.size(1));
  if (!values.is_cpu()) {
    const Tensor keys = attention::upload(noise.row_keys, values.device());
    const c10::DeviceGuard guard(values.device());
    attention::accelerator(values.device())
        .drop({source.const_data_ptr<float>(), source.stride(0), result.data_ptr<float>(),
               keys.const_data_ptr<std::int64_t>(), values.size(0), width, noise.rate},
              attention::current_stream(values.device()));
    return result;
  }
  const attention::Rows from(source), to(result);
  attention::for_each_piece(values.size(0), 8 * width,
                            [&](std::int64_t row) { noise.apply(row, from[row], to[row], width); });
  return result;
}

/// Draws the mask again in the backward pass, which is quicker than keeping it.
struct Drop : torch::autograd::Function<Drop> {
  static Tensor forward(AutogradContext* context, const Tensor& values, const Noise& noise) {
    context->saved_data["keys"] = noise.row_keys;
    context->saved_data["rate"] = static_cast<double>(noise.rate);
    return dropped(values, noise);
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const auto rate = static_cast<float>(context->saved_data["rate"].toDouble());
    return {dropped(gradients[0], {context->saved_data["keys"].toIntVector(), rate}), Tensor()};
  }
};

}  // namespace

Dropout::Dropout(const std::string& name, double rate, bool always)
    : site_key_(io::hash_bytes(name)), rate_(static_cast<float>(rate)), always_(always) {}

Tensor Noise::operator()(const Tensor& values) const {
  return row_keys.empty() ? values : Drop::apply(values, *this);
}

}  // namespace tacodca::model
