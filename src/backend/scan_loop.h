#pragma once

// The loop over a scan's steps on a GPU. A step is a few microseconds of work, less than its launches cost,
// so the steps are queued a chunk at a time, as graphs.

#include <cstdint>
#include <map>
#include <span>

#include "backend/accelerator.h"

namespace tacodca::kernels {

enum class Direction { kForward, kBackward };

/// Runs scans in one set of buffers, which must outlive it. A graph is kept for each direction and power of
/// two of sequences, so there are never more than a few.
class ScanLoop {
 public:
  static constexpr int kChunkSteps = 16;
  /// The rows that the buffers need for this many sequences.
  static int bucket(std::int64_t sequences);

  ScanLoop(Accelerator& accelerator, const ScanBuffers& buffers, ScanPlan* device_plan)
      : accelerator_(accelerator), buffers_(buffers), device_plan_(device_plan) {}

  /// `first_rows` is the host's copy of the plan's. Forward needs a zero operand to begin with.
  void run(ScanPlan plan, std::span<const std::int64_t> first_rows, Direction direction, bool use_graphs,
           Stream stream);

 private:
  void queue_chunk(Direction direction, int sequences, Stream stream) const;

  Accelerator& accelerator_;
  ScanBuffers buffers_;
  ScanPlan* device_plan_;
  std::map<std::pair<Direction, int>, Accelerator::Graph> graphs_;
};

}  // namespace tacodca::kernels
