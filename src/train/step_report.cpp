#include "train/step_report.h"

#include <fmt/format.h>

#include <cmath>

namespace tacodca::train {
namespace {

std::string number(double value) { return std::isfinite(value) ? fmt::format("{:.9g}", value) : "null"; }

}  // namespace

std::string to_json(const StepReport& report) {
  std::string norms;
  for (const auto& [module, norm] : report.module_norms) {
    norms += fmt::format(R"({}"{}":{})", norms.empty() ? "" : ",", module,
                         std::isfinite(norm) ? fmt::format("{:.3g}", norm) : "null");
  }
  return fmt::format(
      R"({{"step":{},"loss":{},"grad_norm":{},"loss_scale":{},"skipped":{},"r":{},"batch_size":{},"clips":{},)"
      R"("frames":{},"learning_rate":{},"mel_loss":{},"stop_loss":{},"alignment_loss":{},"grad_norms":{{{}}}}})",
      report.step, number(report.loss()), number(report.grad_norm), number(report.loss_scale),
      report.skipped(), report.r, report.batch_size, report.clips, report.frames,
      number(report.learning_rate), number(report.mel_loss), number(report.stop_loss),
      number(report.alignment_loss), norms);
}

}  // namespace tacodca::train
