#pragma once

#include <mutex>

#include "attention/fused/fused_scan.h"
#include "backend/scan_loop.h"

namespace tacodca::attention {

/// Runs the steps of a scan on its GPU. They work in buffers that are kept, with the graphs captured over
/// them, for the last few layer sizes seen. Batches of any lengths, at any r, share a workspace.
void run_in_workspace(const ScanInputs& inputs, const kernels::ScanPlan& plan, kernels::Direction direction);

/// Held while work is queued in a workspace, since an accelerator's matmuls share one too.
std::mutex& accelerator_mutex();

inline constexpr std::size_t kMaxWorkspaces = 8;

}  // namespace tacodca::attention
