#pragma once

// Makes the ranks' shards of a step into one step. With one rank, each of these changes nothing.

#include "distributed/group.h"
#include "ops/parameters.h"

namespace tacodca::train {

/// Sums a contiguous tensor of floats or doubles in place. With NCCL, that is only queued.
void all_reduce(const distributed::Group& group, const Tensor& tensor);
/// A rank with no clips has no gradients yet.
void all_reduce_gradients(const distributed::Group& group, const std::vector<ops::NamedTensor>& weights);
/// The mean over the ranks, of which this one weighs `share`.
void all_reduce_mean(const distributed::Group& group, const std::vector<Tensor>& tensors, double share);

}  // namespace tacodca::train
