#pragma once

#include "ops/matmul.h"
#include "ops/packed_matrix.h"

namespace tacodca::control {

/// ops::linear for a weight that every step of a loop uses, each step depending on the last. It packs the
/// weight once and makes its gradient in one matmul, which halves the time of the control's long runs.
class StepLinear {
 public:
  StepLinear(const Tensor& weight, const ops::ExecutionContext& how)
      : weight_(weight), shared_(c10::make_intrusive<Shared>(weight.detach(), how)) {}

  Tensor operator()(const Tensor& input) const { return Node::apply(input, weight_, shared_); }

 private:
  struct Shared : torch::CustomClassHolder {
    ops::ExecutionContext how;
    ops::PackedMatrix forward;
    ops::PackedMatrix backward;
    std::vector<Tensor> inputs;
    std::vector<Tensor> gradients;

    Shared(const Tensor& weight, const ops::ExecutionContext& chosen)
        : how(chosen), forward(weight.t(), how), backward(weight, how) {}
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
              first_step ? ops::matmul(at::cat(shared->gradients).t(), at::cat(shared->inputs), shared->how)
                         : Tensor(),
              Tensor()};
    }
  };

  Tensor weight_;
  c10::intrusive_ptr<Shared> shared_;
};

}  // namespace tacodca::control
