#pragma once

#include "amp/device_supervisor.h"
#include "distributed/group.h"
#include "ops/device.h"
#include "train/state.h"

namespace tacodca::train {

/// What a pass over a batch leaves on the device.
struct BatchLosses {
  StepReport report;  ///< The parts that the host knows.
  Tensor losses;      ///< [terms], doubles, summed over the ranks.
  std::vector<std::string> output_names;
  /// The sum of each module's output on this rank. A sum that is not finite shows where a NaN arose.
  Tensor output_sums;
};

/// Forward over this rank's shard, one micro-batch after another, and backward too where gradients are
/// enabled. It leaves the scaled gradients on the weights, summed over the ranks, and waits for nothing.
BatchLosses forward_backward(const State& state, const amp::DeviceSupervisor& supervisor, const Batch& batch,
                             const distributed::Group& group);

/// BatchLosses on their way to the host.
class LossDownload {
 public:
  explicit LossDownload(BatchLosses pass)
      : pass_(std::move(pass)), losses_(pass_.losses), output_sums_(pass_.output_sums) {}
  /// The report, with the losses and the origin of a NaN.
  StepReport wait() const;

 private:
  BatchLosses pass_;
  ops::Download losses_;
  ops::Download output_sums_;
};

int micro_batches_of(const State& state, const Batch& batch);

}  // namespace tacodca::train
