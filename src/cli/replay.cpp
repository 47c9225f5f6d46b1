#include "tasks/replay.h"
#include "cli/command.h"
#include "io/console.h"

namespace tacodca::cli {
namespace {

class Replay : public Command {
 public:
  std::string name() const override { return "replay"; }
  std::string summary() const override { return "Run a step that gave a non-finite value again"; }
  std::string example() const override {
    return R"(runs/voice/failures/step-000001234.safetensors --precision fp32)";
  }

  bool prefers_gpu() const override { return true; }

  std::vector<Option> options() override {
    return {{"FILE", &file_, "A file from the failures folder of a run"},
            {"--precision",
             &options_.precision,
             "Instead of that of the run",
             "TYPE",
             false,
             {"fp32", "bf16", "fp16"}},
            {"--kernels",
             &options_.kernels,
             "Instead of those of the run",
             "PATH",
             false,
             {"fused", "reference"}}};
  }

  Status run(const Common& common) override {
    options_.device = common.device;
    const train::StepReport report = tasks::replay_failure(file_, options_);
    if (common.json) {
      io::print("{}\n", train::to_json(report));
    } else {
      io::print("step {}: loss {:.6g}; unscaled gradient norms:\n", report.step, report.loss());
      for (const auto& [module, norm] : report.module_norms) io::print("  {:<16}{:.4g}\n", module, norm);
      io::print("{}{}\n", report.skipped() ? report.skip_reason : "no fault this time",
                report.non_finite.empty() ? "" : ", first in " + report.non_finite);
    }
    return report.skipped() ? kFailed : kSuccess;
  }

 private:
  std::string file_;
  tasks::ReplayOptions options_;
};

}  // namespace

Command& replay_command() {
  static Replay command;
  return command;
}

}  // namespace tacodca::cli
