#pragma once

#include "ops/packed_matrix.h"
#include "ops/matmul.h"

namespace tacodca::control {

/// autocast_linear for a weight that every step of a loop uses, each step depending on the last. It packs the
/// weight once and makes its gradient in one product, which halves the time of the control's long runs.
class StepProduct {
 public:
  explicit StepProduct(const Tensor& weight)
      : weight_(weight), shared_(c10::make_intrusive<Shared>(weight.detach())) {}

  Tensor operator()(const Tensor& input) const { return Node::apply(input, weight_, shared_); }

 private:
  struct Shared : torch::CustomClassHolder {
    attention::ProductFormat format = attention::ProductFormat::current();
    attention::PackedMatrix forward;
    attention::PackedMatrix backward;
    std::vector<Tensor> inputs;
    std::vector<Tensor> gradients;

    explicit Shared(const Tensor& weight) : forward(weight.t(), format), backward(weight, format) {}
  };

  struct Node : torch::autograd::Function<Node> {
    static Tensor forward(torch::autograd::AutogradContext* context, const Tensor& input,
                          const Tensor& /*weight*/, const c10::intrusive_ptr<Shared>& shared) {
      context->saved_data["shared"] = c10::IValue::make_capsule(shared);
      shared->inputs.push_back(input.detach());
      return shared->forward.multiplied(input);
    }

    static std::vector<Tensor> backward(torch::autograd::AutogradContext* context,
                                        const std::vector<Tensor>& gradients) {
      const auto shared =
          c10::static_intrusive_pointer_cast<Shared>(context->saved_data["shared"].toCapsule());
      shared->gradients.insert(shared->gradients.begin(), gradients[0]);
      const bool first_step = shared->gradients.size() == shared->inputs.size();
      return {shared->backward.multiplied(gradients[0]),
              first_step ? attention::multiply(at::cat(shared->gradients).t(), at::cat(shared->inputs),
                                               shared->format)
                         : Tensor(),
              Tensor()};
    }
  };

  Tensor weight_;
  c10::intrusive_ptr<Shared> shared_;
};

}  // namespace tacodca::control
