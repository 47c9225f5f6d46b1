#include "ops/dropout.h"

#include "io/hash.h"
#include "ops/device.h"
#include "ops/rows.h"
#include "ops/saved.h"

namespace tacodca::ops {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

Tensor dropped(const Tensor& values, const DropoutMask& mask) {
  const Tensor source = values.stride(1) == 1 ? values : values.contiguous();
  Tensor result = values.new_empty(values.sizes());
  const auto width = static_cast<int>(values.size(1));
  if (!values.is_cpu()) {
    const Tensor keys = upload(mask.row_keys, values.device());
    const c10::DeviceGuard guard(values.device());
    accelerator(values.device())
        .drop({source.const_data_ptr<float>(), source.stride(0), result.data_ptr<float>(),
               keys.const_data_ptr<std::int64_t>(), values.size(0), width, mask.rate},
              current_stream(values.device()));
    return result;
  }
  const Rows from(source), to(result);
  parallel_for_each(values.size(0), 8 * width,
                    [&](std::int64_t row) { mask.apply(row, from[row], to[row], width); });
  return result;
}

/// Draws the mask again in the backward pass, which is quicker than keeping it.
struct Drop : torch::autograd::Function<Drop> {
  static Tensor forward(AutogradContext* node, const Tensor& values, const DropoutMask& mask) {
    save(node, "mask", mask);
    return dropped(values, mask);
  }

  static variable_list backward(AutogradContext* node, const variable_list& gradients) {
    return {dropped(gradients[0], saved<DropoutMask>(node, "mask")), Tensor()};
  }
};

}  // namespace

Dropout::Dropout(const std::string& name, double rate, bool always)
    : site_key_(io::hash_bytes(name)), rate_(static_cast<float>(rate)), always_(always) {}

Tensor DropoutMask::operator()(const Tensor& values) const {
  if (row_keys.empty()) return values;
  return at::GradMode::is_enabled() ? Drop::apply(values, *this) : dropped(values, *this);
}

}  // namespace tacodca::ops
