#include "ops/batch_norm.h"

#include "ops/rows.h"

namespace tacodca::ops {
namespace {

constexpr double kMomentum = 0.1;
constexpr double kEpsilon = 1e-5;

/// The statistics that one pass normalises by, and what else it does.
struct Normalizer : torch::CustomClassHolder {
  Tensor mean;
  Tensor variance;
  bool of_this_batch = false;
  Activation activation = Activation::kNone;
  DropoutMask mask;
  const kernels::CpuKernels* cpu = nullptr;

  /// Calls kernel(row, arguments) for each row of `values`.
  template <class Kernel>
  void for_each_row(const Tensor& values, const Tensor& scale, const Tensor& shift,
                    const Kernel& kernel) const {
    const Tensor gain = scale * (variance + kEpsilon).rsqrt();
    const Tensor offset = shift - mean * gain;
    const Rows inputs(values), gains(gain), offsets(offset);
    const auto width = static_cast<int>(values.size(1));
    parallel_for_each(values.size(0), 32 * width, [&](std::int64_t row) {
      kernel(row, kernels::ActivationRow{width, activation, inputs[row], gains[0], offsets[0]});
    });
  }

  Tensor operator()(const Tensor& values, const Tensor& scale, const Tensor& shift) const {
    Tensor result = at::empty(values.sizes(), at::kFloat);
    const Rows out(result);
    for_each_row(values, scale, shift, [&](std::int64_t row, const kernels::ActivationRow& arguments) {
      cpu->activation_forward(arguments, out[row]);
      mask.apply(row, out[row], out[row], arguments.width);
    });
    return result;
  }
};

struct Normalize : torch::autograd::Function<Normalize> {
  static Tensor forward(torch::autograd::AutogradContext* node, const Tensor& values, const Tensor& scale,
                        const Tensor& shift, const Tensor& saved_values,
                        const c10::intrusive_ptr<Normalizer>& normalizer) {
    node->save_for_backward({saved_values, scale, shift});
    node->saved_data["normalizer"] = c10::IValue::make_capsule(normalizer);
    return (*normalizer)(values, scale, shift);
  }

  static std::vector<Tensor> backward(torch::autograd::AutogradContext* node,
                                      const std::vector<Tensor>& gradients) {
    const auto normalizer =
        c10::static_intrusive_pointer_cast<Normalizer>(node->saved_data["normalizer"].toCapsule());
    const std::vector<Tensor> saved = node->get_saved_variables();
    const Tensor values = saved[0].to(at::kFloat);
    const Tensor d_result = gradients[0].contiguous();
    const Tensor d_values = at::empty(d_result.sizes(), at::kFloat);
    const Rows from(d_result), to(d_values);
    normalizer->for_each_row(values, saved[1], saved[2],
                             [&](std::int64_t row, const kernels::ActivationRow& arguments) {
                               normalizer->mask.apply(row, from[row], to[row], arguments.width);
                               normalizer->cpu->activation_backward(arguments, to[row]);
                             });
    const Tensor& mean = normalizer->mean;
    const Tensor inverse_deviation = (normalizer->variance + kEpsilon).rsqrt();
    const auto [unused, d_scale, d_shift] = at::native_batch_norm_backward(
        d_values, values, saved[1], mean, normalizer->variance, mean, inverse_deviation,
        normalizer->of_this_batch, kEpsilon, {false, true, true});
    // The rest is done in place, since the postnet's backward pass is where a step's memory peaks.
    const Tensor gain = saved[1] * inverse_deviation;
    d_values.mul_(gain);
    if (normalizer->of_this_batch) {
      const Tensor share = gain / -values.size(0);
      const Tensor slope = share * inverse_deviation * d_scale;
      d_values.addcmul_(values, slope).add_(share * d_shift - slope * mean);
    }
    return {d_values, d_scale, d_shift, Tensor(), Tensor()};
  }
};

}  // namespace

BatchNorm::BatchNorm(Parameters& parameters, const std::string& name, int width, Activation activation,
                     double dropout)
    : activation_(activation),
      dropout_(name, dropout),
      // A block without activation ends a residual branch, which learns sooner from a quiet start.
      scale_(parameters.weight(name + ".scale",
                               at::full({width}, activation == Activation::kNone ? 0.05F : 1.0F))),
      shift_(parameters.weight(name + ".shift", at::zeros({width}))),
      mean_(parameters.statistic(name + ".mean", at::zeros({width}))),
      variance_(parameters.statistic(name + ".variance", at::ones({width}))) {}

Recomputable BatchNorm::recomputable(const Tensor& values, const Ragged& ragged, const Pass& pass) const {
  const bool of_this_batch =
      pass.training && !pass.frozen_statistics && scale_.requires_grad() && ragged.rows() > 1;
  if (!pass.context.fused() || !values.is_cpu()) {
    Tensor result = at::batch_norm(values, scale_, shift_, mean_, variance_, of_this_batch, kMomentum,
                                   kEpsilon, /*cudnn_enabled=*/false);
    if (activation_ == Activation::kRelu) result.relu_();
    if (activation_ == Activation::kTanh) result.tanh_();
    return {dropout_(result, pass, ragged)};
  }
  const auto normalizer = c10::make_intrusive<Normalizer>();
  std::tie(normalizer->mean, normalizer->variance) =
      of_this_batch ? at::batch_norm_update_stats(values.detach(), mean_, variance_, kMomentum)
                    : std::tuple(mean_, variance_);
  normalizer->of_this_batch = of_this_batch;
  normalizer->activation = activation_;
  normalizer->cpu = pass.context.cpu;
  normalizer->mask = dropout_.draw(pass, ragged);
  const Tensor source = values.detach().to(pass.context.saved_type());
  return {Normalize::apply(values, scale_, shift_, source, normalizer), source,
          [normalizer, scale = scale_, shift = shift_](const Tensor& saved) {
            return (*normalizer)(saved.to(at::kFloat), scale, shift);
          }};
}

}  // namespace tacodca::ops
