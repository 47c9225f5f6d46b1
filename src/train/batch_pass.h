#pragma once

#include "amp/device_supervisor.h"
#include "distributed/group.h"
#include "train/state.h"
#include "train/step_report.h"

namespace tacodca::train {

/// Forward over this rank's share of a batch, piece by piece, and backward too where gradients are enabled.
/// It leaves the scaled gradients on the weights, summed over the pieces and the ranks, and waits for
/// nothing.
class BatchPass {
 public:
  BatchPass(const State& state, const amp::DeviceSupervisor& supervisor, data::Batch batch, int r,
            const distributed::Group& group);

  /// Of the whole batch.
  int clips() const { return report_.clips; }
  Tensor loss() const { return losses_.sum(); }

  static constexpr std::int64_t kReadings = 11;
  /// So many doubles, on the device. Their copy on the host gives the report's counts, losses and origin of
  /// NaN.
  Tensor readings() const { return at::cat({losses_, output_sums_}); }
  StepReport read(const Tensor& readings) const;

 private:
  StepReport report_;
  Tensor losses_;
  Tensor output_sums_;  // A sum is finite only if all its terms are.
};

}  // namespace tacodca::train
