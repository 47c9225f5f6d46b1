#include "train/step_report.h"

#include <fmt/format.h>

#include <cmath>

namespace tacodca::train {
namespace {

std::string number(double value) { return std::isfinite(value) ? fmt::format("{:.9g}", value) : "null"; }

}  // namespace

double StepReport::loss() const {
  double sum = 0;
  for (const auto& [name, value] : losses) sum += value;
  return sum;
}

std::string to_json(const StepReport& report) {
  std::string norms;
  for (const auto& [module, norm] : report.module_norms) {
    norms += fmt::format(R"({}"{}":{})", norms.empty() ? "" : ",", module,
                         std::isfinite(norm) ? fmt::format("{:.3g}", norm) : "null");
  }
  std::string line = fmt::format(R"({{"step":{},"loss":{},"grad_norm":{},"loss_scale":{},"skipped":{})",
                                 report.step, number(report.loss()), number(report.grad_norm),
                                 number(report.loss_scale), report.skipped());
  for (const auto& [name, value] : report.schedule) line += fmt::format(R"(,"{}":{})", name, number(value));
  line += fmt::format(R"(,"clips":{},"frames":{},"learning_rate":{})", report.clips, report.frames,
                      number(report.learning_rate));
  for (const auto& [name, value] : report.losses)
    line += fmt::format(R"(,"{}_loss":{})", name, number(value));
  return line + fmt::format(R"(,"grad_norms":{{{}}}}})", norms);
}

}  // namespace tacodca::train
