#pragma once

// Makes the ranks' shards of a step into one step. With one rank, each of these changes nothing.

#include "distributed/group.h"
#include "ops/parameters.h"

namespace tacodca::train {

/// Sums a contiguous tensor of floats or doubles in place. With NCCL, that is only queued.
void all_reduce(const distributed::Group& group, const Tensor& tensor);
/// Sums the gradients over the ranks. A rank with no clips, which has no gradients, adds zeros.
void all_reduce_gradients(const distributed::Group& group, const std::vector<ops::NamedTensor>& weights);
/// Replaces each tensor with its weighted mean over the ranks. This rank's weight is `share`.
void all_reduce_mean(const distributed::Group& group, const std::vector<Tensor>& tensors, double share);

}  // namespace tacodca::train
