#include "train/failure.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace tacodca::train {

std::string save_failure(const std::filesystem::path& path, const State& state, const Batch& batch,
                         const StepReport& report) {
  std::string warning =
      fmt::format("warning: step {} was skipped: a value that is not finite arose in {}\n  clips: {}",
                  report.step, report.non_finite, fmt::join(batch.names, " "));
  ops::StateDict file = to_checkpoint(state);
  file.metadata["step"] = std::to_string(report.step - 1);
  if (!state.model.save_batch(batch, file)) return warning;
  file.write(path);
  return warning + "\n  run the step again with: tacodca replay " + path.string();
}

}  // namespace tacodca::train
