#include "cli/command.h"
#include "cli/output.h"
#include "eval/gate.h"
#include "io/console.h"

namespace tacodca::cli {
namespace {

class Eval : public Command {
 public:
  std::string name() const override { return "eval"; }
  std::string summary() const override {
    return "Score a model's alignment on held-out clips and long texts";
  }
  std::string example() const override { return R"(runs/voice --baseline before.json)"; }

  bool prefers_gpu() const override { return true; }

  std::vector<Option> options() override {
    return {
        model_argument(options_.model),
        recipe_option(options_.recipe),
        {"--baseline", &options_.baseline, "Fail on a regression from this earlier --json output", "F.json"},
        {"--fail-on",
         &options_.fail_on,
         "What gives status 1 (default: any, which includes not being aligned)",
         "WHAT",
         false,
         {"any", "regression"}},
        {"--threshold", &options_.thresholds, "The least of a score that counts as aligned; may be repeated",
         "SCORE=X"},
        {"--tolerance", &options_.tolerances,
         "How much worse than the baseline a score may be; may be repeated", "SCORE=X"},
        {"--sentences", &options_.sentences, "Also read each line of this file aloud", "FILE"},
        encoding_option(options_.encoding),
        {"--long-text", &options_.long_text,
         "Read texts of up to so many clips in one pass: 100 (the default), 10 or 0", "CLIPS"},
        {"--junit", &options_.junit, "Write each check as JUnit XML", "X.xml"},
        {"--plot", &options_.plot, "Draw the alignments of two clips, or of those that regressed", "X.png"},
        weights_option(options_.weights),
        set_option(options_.overrides)};
  }

  void declare(io::Outputs& files) const override { options_.declare(files); }

  Status run(const Common& common) override {
    const eval::Findings found = eval::run_gate(options_, common.threads, common.device);
    common.outputs->commit();
    common.json ? print_json(found.json) : io::print("{}", found.text);
    return found.passed ? kSuccess : kFailed;
  }

 private:
  eval::GateOptions options_;
};

}  // namespace

Command& eval_command() {
  static Eval command;
  return command;
}

}  // namespace tacodca::cli
