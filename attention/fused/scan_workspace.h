#pragma once

#include <mutex>

#include "attention/fused/fused_scan.h"
#include "backend/scan_loop.h"

namespace tacodca::attention {

/// Runs the steps of a scan on its GPU. They work in buffers that are kept, with the graphs captured over
/// them, for the last few layer sizes seen. Neither the lengths of a batch nor r has any part in that choice.
void run_in_workspace(const ScanInputs& inputs, const kernels::ScanPlan& plan, kernels::Direction direction);

/// Held while work is queued in a workspace, since an accelerator's matmuls share one too.
std::mutex& accelerator_mutex();

inline constexpr std::size_t kMostWorkspaces = 8;

}  // namespace tacodca::attention
