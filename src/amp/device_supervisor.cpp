#include "amp/device_supervisor.h"

#include <ATen/ATen.h>

namespace tacodca::amp {
namespace {

/// A running mean follows about the last 50 updates.
constexpr double kFollowRate = 0.02;

/// A record begins with these. Each weight's norm follows, and then each one's typical norm.
enum Field {
  kFault,
  kUsedScale,
  kNorm,
  kScale,
  kCleanSteps,
  kMeanLoss,
  kBestMeanLoss,
  kSkipsInARow,
  kFields
};

at::Tensor gradient_norms(const std::vector<at::Tensor>& weights) {
  std::vector<at::Tensor> squares;
  for (const at::Tensor& weight : weights) {
    const at::Tensor flat = weight.grad().defined() ? weight.grad().reshape(-1) : weight.new_zeros({1});
    squares.push_back(at::dot(flat, flat));
  }
  return at::stack(squares).to(at::kDouble).sqrt();
}

/// A mean of zero has not begun.
at::Tensor followed(const at::Tensor& mean, const at::Tensor& value) {
  return at::where(mean == 0, value, mean + kFollowRate * (value - mean));
}

}  // namespace

DeviceSupervisor::DeviceSupervisor(const Supervisor& from, std::size_t weights, at::Device device)
    : scales_(from.precision == Precision::kFp16),
      spike_limit_(from.spike_limit),
      clip_norm_(from.clip_norm) {
  std::vector<double> values(kFields);
  values[kScale] = from.scaler.scale;
  values[kCleanSteps] = static_cast<double>(from.scaler.clean_steps);
  values[kMeanLoss] = from.guard.mean_loss;
  values[kBestMeanLoss] = from.guard.best_mean_loss;
  values[kSkipsInARow] = static_cast<double>(from.guard.skips_in_a_row);
  values.insert(values.end(), from.typical_norms.begin(), from.typical_norms.end());
  values.resize(kFields + weights);

  const at::Tensor state = at::tensor(values, at::kDouble).to(device, at::kDouble, /*non_blocking=*/true);
  scale_ = state[kScale];
  clean_steps_ = state[kCleanSteps];
  mean_loss_ = state[kMeanLoss];
  best_mean_loss_ = state[kBestMeanLoss];
  skips_in_a_row_ = state[kSkipsInARow];
  fault_ = state[kFault];
  typical_norms_ = state.slice(0, kFields);
}

at::Tensor DeviceSupervisor::scaled(const at::Tensor& loss) const {
  return scales_ ? loss * scale_.to(at::kFloat) : loss;
}

at::Tensor DeviceSupervisor::inspect(const at::Tensor& loss, const std::vector<at::Tensor>& weights) {
  const at::NoGradGuard no_grad;
  const Autocast exact(Precision::kFp32);
  const at::Tensor used_scale = scales_ ? scale_ : at::ones_like(scale_);
  const at::Tensor norms = gradient_norms(weights) / used_scale;
  const at::Tensor norm = norms.norm();
  find_fault(loss, norm);
  update_scale();
  update_guard(loss.to(at::kDouble));

  const at::Tensor factors = (clip(norms) / used_scale).masked_fill(skipped(), 1).to(at::kFloat);
  for (std::int64_t index = 0; index < std::ssize(weights); ++index) {
    if (weights[index].grad().defined()) weights[index].grad().mul_(factors[index]);
  }
  return at::cat({at::stack({fault_, used_scale, norm, scale_, clean_steps_, mean_loss_, best_mean_loss_,
                             skips_in_a_row_}),
                  norms, typical_norms_});
}

void DeviceSupervisor::find_fault(const at::Tensor& loss, const at::Tensor& norm) {
  const at::Tensor halted = ~(is(Fault::kNone) | is(Fault::kOverflow));
  const at::Tensor bad_gradient = ~norm.isfinite();
  at::Tensor found = at::zeros_like(fault_);
  const auto blame = [&](Fault fault, const at::Tensor& condition) {  // A later one overrules.
    found.masked_fill_(condition, static_cast<int>(fault));
  };
  blame(Fault::kNonFiniteGradient, bad_gradient);
  if (scales_) blame(Fault::kOverflow, bad_gradient & (scale_ > LossScaler::kFloor));
  blame(Fault::kBlowUp, (best_mean_loss_ > 0) & (loss > DivergenceGuard::kBlowUp * best_mean_loss_));
  blame(Fault::kNonFiniteLoss, ~loss.isfinite());
  fault_ = at::where(halted, fault_, found);
}

void DeviceSupervisor::update_scale() {
  // A fault of the forward pass says nothing about the scale.
  const at::Tensor overflowed = is(Fault::kOverflow);
  const at::Tensor clean_steps = clean_steps_ + is(Fault::kNone);
  const at::Tensor grows = clean_steps >= LossScaler::kGrowthSteps;
  scale_ = at::where(overflowed, scale_ / 2, at::where(grows, scale_ * 2, scale_))
               .clamp(LossScaler::kFloor, LossScaler::kCeiling);
  clean_steps_ = clean_steps.masked_fill(overflowed | grows, 0);
}

void DeviceSupervisor::update_guard(const at::Tensor& loss) {
  const at::Tensor updates = is(Fault::kNone);
  skips_in_a_row_ = (skips_in_a_row_ + 1).masked_fill(updates, 0);
  mean_loss_ = at::where(updates, followed(mean_loss_, loss), mean_loss_);
  const at::Tensor best = at::where(best_mean_loss_ == 0, loss, at::minimum(best_mean_loss_, mean_loss_));
  best_mean_loss_ = at::where(updates, best, best_mean_loss_);
}

at::Tensor DeviceSupervisor::clip(const at::Tensor& norms) {
  const at::Tensor clipped =
      at::where(typical_norms_ > 0, at::minimum(norms, spike_limit_ * typical_norms_), norms);
  typical_norms_ = at::where(skipped(), typical_norms_, followed(typical_norms_, clipped));
  return (clipped / norms).masked_fill(norms == 0, 1) / (clipped.norm() / clip_norm_).clamp_min(1);
}

Inspection DeviceSupervisor::read(const at::Tensor& record, Supervisor& supervisor) {
  const double* values = record.const_data_ptr<double>();
  const std::int64_t weights = (record.numel() - kFields) / 2;
  supervisor.scaler = {values[kScale], static_cast<std::int64_t>(values[kCleanSteps])};
  supervisor.guard = {values[kMeanLoss], values[kBestMeanLoss],
                      static_cast<std::int64_t>(values[kSkipsInARow])};
  supervisor.typical_norms.assign(values + kFields + weights, values + kFields + 2 * weights);
  return {static_cast<Fault>(static_cast<int>(values[kFault])),
          values[kUsedScale],
          values[kNorm],
          {values + kFields, values + kFields + weights}};
}

}  // namespace tacodca::amp
