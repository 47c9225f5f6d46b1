#include "amp/supervisor.h"

#include <ATen/ATen.h>

namespace tacodca::amp {
namespace {

/// Adam divides by the recent size of the gradient, so one spike at ten times that size moves every weight
/// by several ordinary steps, however far under a fixed limit it is.
constexpr double kClipOverTypical = 2;

double norm_of(const at::Tensor& gradient) {
  if (!gradient.defined()) return 0;
  const at::Tensor flat = gradient.reshape(-1);
  return std::sqrt(at::dot(flat, flat).item<double>());
}

}  // namespace

std::string_view describe(Fault fault) {
  switch (fault) {
    case Fault::kNone:
      return "no fault";
    case Fault::kOverflow:
      return "the gradient overflowed FP16";
    case Fault::kNonFiniteGradient:
      return "the gradient is not finite";
    case Fault::kNonFiniteLoss:
      return "the loss is not finite";
    case Fault::kBlowUp:
      return "the loss is over ten times its best";
  }
  return {};
}

at::Tensor Supervisor::scaled(const at::Tensor& loss) const { return loss * loss_scale(); }

Inspection Supervisor::inspect(double loss, const std::vector<at::Tensor>& weights) {
  const at::NoGradGuard no_grad;
  Inspection seen{.loss_scale = loss_scale()};
  for (const at::Tensor& weight : weights) {
    seen.norms.push_back(norm_of(weight.grad()) / seen.loss_scale);
    seen.norm += seen.norms.back() * seen.norms.back();
  }
  seen.norm = std::sqrt(seen.norm);

  if (!guard.plausible(loss)) {
    seen.fault = std::isfinite(loss) ? Fault::kBlowUp : Fault::kNonFiniteLoss;
  } else if (!std::isfinite(seen.norm)) {
    seen.fault = seen.loss_scale > LossScaler::kFloor ? Fault::kOverflow : Fault::kNonFiniteGradient;
  }
  // A fault of the forward pass says nothing about the scale.
  if (seen.fault == Fault::kOverflow || seen.fault == Fault::kNone) scaler.update(seen.skipped());
  if (seen.skipped()) {
    guard.record_skip();
    return seen;
  }
  guard.record_update(loss);

  const double limit = typical_norm > 0 ? std::min(clip_norm, kClipOverTypical * typical_norm) : clip_norm;
  const double clipped = std::min(seen.norm, limit);
  typical_norm = typical_norm > 0 ? typical_norm + 0.02 * (clipped - typical_norm) : clipped;
  const double factor = (seen.norm > limit ? limit / seen.norm : 1) / seen.loss_scale;
  for (const at::Tensor& weight : weights) {
    if (factor != 1 && weight.grad().defined()) weight.grad().mul_(factor);
  }
  return seen;
}

}  // namespace tacodca::amp
