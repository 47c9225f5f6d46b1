#include "cli/command.h"
#include "cli/output.h"
#include "eval/evaluator.h"
#include "io/console.h"

namespace tacodca::cli {
namespace {

class Eval : public Command {
 public:
  std::string name() const override { return "eval"; }
  std::string summary() const override { return "Score a model's alignment on held-out clips"; }
  std::string example() const override { return R"(runs/voice --baseline before.json)"; }

  bool prefers_gpu() const override { return true; }

  std::vector<Option> options() override {
    return {model_argument(model_),
            recipe_option(recipe_),
            {"--baseline", &baseline_, "Fail on a regression from this earlier --json output", "F.json"},
            {"--plot", &plot_, "Draw the alignments of two clips", "X.png"},
            weights_option(generate_.weights),
            set_option(overrides_)};
  }

  std::vector<std::string> outputs() const override { return {plot_}; }

  Status run(const Common& common) override {
    const std::optional<eval::Scores> baseline =
        baseline_.empty() ? std::nullopt : std::optional(eval::read_scores(baseline_));
    const eval::Evaluator evaluator(model_, recipe_, overrides_, common.threads, common.device);
    warn_of_unusable_rows(evaluator.corpus().unusable_rows);
    const eval::Evaluation evaluation = evaluator.evaluate_held_out(generate_);
    const eval::Scores& scores = evaluation.scores;
    if (evaluator.corpus().dataset.held_out.empty()) {
      io::log("warning: no clip is held out, so these scores are of training clips\n");
    }
    if (!plot_.empty()) io::write_heatmaps_png(plot_, evaluation.pictures);

    const std::vector<std::string> regressions =
        baseline ? eval::regressions(scores, *baseline) : std::vector<std::string>();
    if (common.json) {
      io::print("{}\n", eval::to_json(scores, baseline ? &regressions : nullptr));
    } else {
      io::print("{}", eval::describe(scores));
      for (const std::string& regression : regressions) io::print("regression: {}\n", regression);
    }
    return eval::aligned(scores) && regressions.empty() ? kSuccess : kFailed;
  }

 private:
  std::string model_;
  std::string recipe_;
  std::string baseline_;
  std::string plot_;
  synth::GenerateOptions generate_;
  std::vector<std::string> overrides_;
};

}  // namespace

Command& eval_command() {
  static Eval command;
  return command;
}

}  // namespace tacodca::cli
