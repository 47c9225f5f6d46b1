#include "train/preflight.h"

#include "io/console.h"
#include "io/error.h"
#include "ops/runtime.h"
#include "ops/torch_private.h"
#include "train/parity.h"
#include "train/step.h"

namespace tacodca::train {
namespace {

/// Whether `work` ran, or memory ran out.
template <class Work>
bool fits(const Work& work) {
  try {
    work();
    return true;
  } catch (const c10::OutOfMemoryError&) {
    return false;
  } catch (const std::bad_alloc&) {
    return false;
  } catch (const c10::Error& error) {
    // The CPU's allocator has no exception type of its own.
    if (error.msg().find("DefaultCPUAllocator") == std::string::npos) throw;
    return false;
  }
}

std::string stage_name(const Batch& batch) {
  if (batch.schedule.empty()) return fmt::format("stage {}", batch.stage + 1);
  return fmt::format("{} = {}", batch.schedule.front().first, batch.schedule.front().second);
}

}  // namespace

void check_fused_kernels(State& state, Batch first_batch) {
  Parity parity{.not_checked = "the reference does not fit in memory, even on one clip"};
  // The reference needs several times the memory.
  while (!fits([&] { parity = compare_paths(state, first_batch); }) &&
         first_batch.micro_batches < std::ssize(first_batch.names))
    first_batch.micro_batches *= 2;
  const std::string device = ops::describe_device(state.context.device.str());
  if (!parity.not_checked.empty()) {
    io::log("warning: the fused kernels were not checked on {}: {}. Run scripts/gpu-check there.\n", device,
            parity.not_checked);
  }
  if (parity.mismatch.empty()) return;
  state.context.kernels = ops::Kernels::kReference;
  io::log(
      "\nWARNING: THE FUSED KERNELS ARE WRONG ON {}: {}.\n"
      "  Training goes on with the reference kernels, which are much slower. Try train.cuda_graphs = false,\n"
      "  and please report this with the output of `tacodca --version`.\n\n",
      device, parity.mismatch);
}

void probe_memory(State& state, int ranks) {
  int fitted_whole = 0;  // The largest batch so far; it needs no more memory in a less demanding stage.
  for (const Batch& batch : state.model.largest_batches(state.progress.step + 1, ranks)) {
    const auto size = static_cast<int>(batch.names.size());
    if (size <= fitted_whole && state.context.device.is_cpu()) continue;  // Where trials are slow.
    while (!fits([&] { try_batch(state, batch); })) {
      const int parts = micro_batches_of(state, batch);
      if (parts >= size) {
        throw io::InputError(
            fmt::format("the clip {} does not fit in memory at {}, even alone; lower "
                        "data.max_seconds, or choose a smaller model.size",
                        batch.names.back(), stage_name(batch)));
      }
      ops::release_spare_memory();
      state.micro_batches[batch.stage] = std::min(2 * parts, size);
    }
    if (!state.micro_batches.contains(batch.stage)) {
      fitted_whole = std::max(fitted_whole, size);
      continue;
    }
    ops::release_spare_memory();
    io::log(
        "the {} longest clips do not fit in memory at {}, so each batch there is split into {} "
        "micro-batches\n",
        size, stage_name(batch), micro_batches_of(state, batch));
  }
  // The trials' blocks are the largest of the run, and graphs, cuBLAS and NCCL cannot take from the cache.
  ops::torch_private::empty_cache(state.context.device);
}

void dry_run(const State& state, const std::filesystem::path& trial) {
  const at::NoGradGuard no_grad;
  state.model.validate(state.context, /*dry_run=*/true);
  to_checkpoint(state).write(trial);
  std::filesystem::remove(trial);
}

}  // namespace tacodca::train
