#pragma once

// Makes the ranks' shares of a step into one step. With one rank, each of these changes nothing.

#include "models/tacotron2/loss.h"
#include "distributed/group.h"
#include "train/step_report.h"

namespace tacodca::train {

/// Counts the frames, decoder steps and clips of the whole batch.
void pool_counts(const distributed::Group& group, model::LossScope& scope, StepReport& report);
/// Sums a contiguous tensor of floats or doubles in place. With NCCL, that is only queued.
void pool(const distributed::Group& group, const Tensor& tensor);
/// A rank with no clips has no gradients yet.
void pool_gradients(const distributed::Group& group, const std::vector<model::NamedTensor>& weights);
/// Averages batch norm's running statistics, each rank weighing `share`.
void pool_statistics(const distributed::Group& group, const std::vector<model::NamedTensor>& statistics,
                     double share);

}  // namespace tacodca::train
