#include "amp/supervisor.h"

#include <ATen/ATen.h>

namespace tacodca::amp {
namespace {

/// A typical norm follows about the last 50 updates.
constexpr double kTypicalRate = 0.02;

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

  typical_norms.resize(weights.size());
  std::vector<double> clipped = seen.norms;
  double total = 0;
  for (std::size_t index = 0; index < weights.size(); ++index) {
    double& typical = typical_norms[index];
    if (typical > 0) clipped[index] = std::min(clipped[index], spike_limit * typical);
    typical = typical > 0 ? typical + kTypicalRate * (clipped[index] - typical) : clipped[index];
    total = std::hypot(total, clipped[index]);
  }
  const double overall = (total > clip_norm ? clip_norm / total : 1) / seen.loss_scale;
  for (std::size_t index = 0; index < weights.size(); ++index) {
    const double factor =
        clipped[index] < seen.norms[index] ? overall * clipped[index] / seen.norms[index] : overall;
    if (factor != 1 && weights[index].grad().defined()) weights[index].grad().mul_(factor);
  }
  return seen;
}

}  // namespace tacodca::amp
