#include "backend/scan_loop.h"

#include <algorithm>
#include <bit>

namespace tacodca::kernels {

int ScanLoop::bucket(std::int64_t sequences) {
  constexpr unsigned kMinRows = 8;  // A matmul of fewer rows is no quicker.
  return static_cast<int>(std::bit_ceil(std::max(kMinRows, static_cast<unsigned>(sequences))));
}

void ScanLoop::run(ScanPlan plan, std::span<const std::int64_t> first_rows, Direction direction,
                   bool use_graphs, Stream stream) {
  plan.buffers = buffers_;
  plan.steps = static_cast<int>(first_rows.size()) - 1;
  const int chunks = (plan.steps + kChunkSteps - 1) / kChunkSteps;
  for (int done = 0; done < chunks; ++done) {
    plan.chunk_start = kChunkSteps * (direction == Direction::kForward ? done : chunks - 1 - done);
    const int sequences = bucket(first_rows[plan.chunk_start + 1] - first_rows[plan.chunk_start]);
    accelerator_.store(plan, device_plan_, stream);

    const std::pair key(direction, sequences);
    if (use_graphs && graphs_.contains(key)) {
      graphs_.at(key)(stream);
      continue;
    }
    // Run before it is captured, so that cuBLAS has loaded these kernels.
    queue_chunk(direction, sequences, stream);
    if (use_graphs) {
      graphs_.emplace(
          key, accelerator_.capture([&](Stream capturing) { queue_chunk(direction, sequences, capturing); }));
    }
  }
}

void ScanLoop::queue_chunk(Direction direction, int sequences, Stream stream) const {
  const ScanBuffers& b = buffers_;
  const bool attends = b.memory_width > 0;
  const int gates = 4 * b.width;
  const int operands = b.memory_width + b.width;
  const auto multiply = [&](const Gemm& gemm) { accelerator_.multiply(gemm, stream); };
  for (int done = 0; done < kChunkSteps; ++done) {
    const int offset = direction == Direction::kForward ? done : kChunkSteps - 1 - done;
    const auto launch = [&](ScanKernel kernel) {
      accelerator_.launch(kernel, device_plan_, offset, sequences, stream);
    };
    if (direction == Direction::kForward) {
      multiply({true, gates, sequences, operands, b.weight, operands, b.operand, b.gates, b.rounding});
      launch(ScanKernel::kLstmForward);
      if (!attends) continue;
      multiply({true, b.key_width, sequences, b.width, b.query_weight, b.width, b.queries, b.keys,
                Rounding::kNone});
      launch(ScanKernel::kAttentionForward);
      continue;
    }
    if (attends) {
      launch(ScanKernel::kAttentionBackward);
      multiply({false, b.width, sequences, b.key_width, b.query_weight, b.width, b.keys, b.queries,
                Rounding::kNone});
    }
    launch(ScanKernel::kLstmBackward);
    multiply({false, operands, sequences, gates, b.weight, operands, b.gates, b.operand, b.rounding});
  }
}

}  // namespace tacodca::kernels
