#pragma once

#include <ATen/core/Tensor.h>

#include <string_view>
#include <vector>

#include "amp/autocast.h"
#include "amp/divergence_guard.h"
#include "amp/loss_scaler.h"

namespace tacodca::amp {

/// Why a step must be skipped.
enum class Fault {
  kNone,
  kOverflow,  ///< Routine: the loss scale was too high, and has been halved.
  kNonFiniteGradient,
  kNonFiniteLoss,
  kBlowUp,
};

std::string_view describe(Fault fault);

struct Inspection {
  Fault fault = Fault::kNone;
  double loss_scale = 1;      ///< That this step used.
  double norm = 0;            ///< Of all gradients: unscaled, before clipping.
  std::vector<double> norms;  ///< The same for each weight.

  bool skipped() const { return fault != Fault::kNone; }
  bool routine() const { return fault == Fault::kNone || fault == Fault::kOverflow; }
};

/// Everything between the loss and the optimiser, for any model:
///
///     { Autocast scope(supervisor.precision); loss = model(batch); }
///     supervisor.scaled(loss).backward();      // Once, or for each micro-batch.
///     if (!supervisor.inspect(loss.item<double>(), weights).skipped()) optimiser.step();
///     if (supervisor.guard.diverged()) roll_back();
///
/// It is a plain value: save its fields with a checkpoint.
struct Supervisor {
  Precision precision = Precision::kFp32;
  /// No weight's gradient may be more than this many times its own recent norm. Adam divides by that size,
  /// so a spike moves the weight by several ordinary steps, however far under a fixed limit it is.
  double spike_limit = 2;
  /// After that, all gradients together are clipped to this norm.
  double clip_norm = 1;

  LossScaler scaler;
  DivergenceGuard guard;
  std::vector<double> typical_norms;  ///< One for each weight.

  double loss_scale() const { return precision == Precision::kFp16 ? scaler.scale : 1; }
  at::Tensor scaled(const at::Tensor& loss) const;

  /// Unscales the weights' gradients and then clips them. A skipped step moves no running mean.
  /// On a GPU this waits for the step to end, and DeviceSupervisor does not.
  Inspection inspect(double loss, const std::vector<at::Tensor>& weights);
};

}  // namespace tacodca::amp
