#pragma once

#include "tacodca/amp.h"

namespace tacodca::amp {

/// A Supervisor whose state and decisions are tensors beside the weights, so that the host never waits for
/// them:
///
///     record = supervisor.inspect(loss, weights);
///     optimiser.step(/*found_inf=*/supervisor.skipped());
///     ...a step or more later...
///     inspection = DeviceSupervisor::read(record_on_host, host_supervisor);
///
/// After a fault that is not routine it skips every step, so the host finds the weights as they were at the
/// fault. To go on, make a new one from the Supervisor that read that fault. Copies are independent.
class DeviceSupervisor {
 public:
  DeviceSupervisor(const Supervisor& from, std::size_t weights, at::Device device);

  at::Tensor scaled(const at::Tensor& loss) const;
  /// Does what Supervisor::inspect does. Returns a record of the step, a vector of doubles for read().
  at::Tensor inspect(const at::Tensor& loss, const std::vector<at::Tensor>& weights);
  /// Whether the last inspected step must not update the weights: a boolean scalar.
  at::Tensor skipped() const { return is(Fault::kNone).logical_not(); }

  /// Brings `supervisor` up to the recorded step.
  static Inspection read(const at::Tensor& record, Supervisor& supervisor);

 private:
  at::Tensor is(Fault fault) const { return fault_.eq(static_cast<int>(fault)); }
  void find_fault(const at::Tensor& loss, const at::Tensor& norm);
  void update_scale();
  void update_guard(const at::Tensor& loss);
  /// What to multiply each unscaled gradient by.
  at::Tensor clip(const at::Tensor& norms);

  bool scales_;
  double spike_limit_;
  double clip_norm_;
  // These hold doubles, and are never changed in place, so that copies are independent.
  at::Tensor scale_;
  at::Tensor clean_steps_;
  at::Tensor mean_loss_;
  at::Tensor best_mean_loss_;
  at::Tensor skips_in_a_row_;
  at::Tensor fault_;
  at::Tensor typical_norms_;
};

}  // namespace tacodca::amp
