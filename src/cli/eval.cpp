#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/command.h"
#include "cli/output.h"
#include "eval/evaluator.h"
#include "eval/regressions.h"
#include "io/console.h"
#include "io/error.h"
#include "io/file.h"
#include "io/text_file.h"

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
            {"--fail-on",
             &fail_on_,
             "What gives status 1 (default: any, which includes not being aligned)",
             "WHAT",
             false,
             {"any", "regression"}},
            {"--threshold", &thresholds_, "The least of a score that counts as aligned; may be repeated",
             "SCORE=X"},
            {"--tolerance", &tolerances_, "How much worse than the baseline a score may be; may be repeated",
             "SCORE=X"},
            {"--sentences", &sentences_, "Also read each line of this file aloud", "FILE"},
            encoding_option(encoding_),
            {"--junit", &junit_, "Write each check as JUnit XML", "X.xml"},
            {"--plot", &plot_, "Draw the alignments of two clips, or of those that regressed", "X.png"},
            weights_option(generate_.weights),
            set_option(overrides_)};
  }

  void declare(io::Outputs& files) const override {
    for (const std::string& input : {model_, recipe_, baseline_, sentences_}) files.reads(input);
    files.writes(plot_, ".png");
    files.writes(junit_, ".xml .txt");
  }

  Status run(const Common& common) override {
    eval::Thresholds thresholds;
    eval::Tolerances tolerances;
    for (const std::string& written : thresholds_) eval::set_limit(thresholds, written);
    for (const std::string& written : tolerances_) eval::set_limit(tolerances, written);
    if (baseline_.empty() && (fail_on_ == "regression" || !tolerances_.empty()))
      throw io::InputError("--fail-on regression and --tolerance need a --baseline");
    const std::optional<eval::Baseline> baseline =
        baseline_.empty() ? std::nullopt : std::optional(eval::read_baseline(baseline_));
    const std::string sentences =
        sentences_.empty() ? "" : io::read_text_file(sentences_, encoding_, "--encoding");

    const eval::Evaluator evaluator(model_, recipe_, overrides_, common.threads, common.device);
    warn_of_unusable_rows(evaluator.corpus().unusable_rows);
    if (evaluator.corpus().dataset.held_out.empty())
      io::log("warning: no clip is held out, so these scores are of training clips\n");
    eval::Evaluation evaluation = evaluator.evaluate_held_out(generate_, sentences);
    evaluation.scores.thresholds = thresholds;
    for (auto& [name, scores] : evaluation.speakers) scores.thresholds = thresholds;

    Comparison found = baseline ? compare(evaluation, *baseline, tolerances) : Comparison();
    if (!found.worsened.empty())
      evaluation.pictures = eval::before_and_after(found.worsened, evaluation.scores.r, baseline->scores.r,
                                                   evaluator.recipe().audio.mel.frames_per_second());
    if (fail_on_ == "any")
      found.checks.push_back(
          {"aligned", fmt::format("{}", fmt::join(eval::reasons_not_aligned(evaluation.scores), "; "))});
    if (!plot_.empty()) plot::write_heatmaps_png(plot_, evaluation.pictures);
    if (!junit_.empty()) io::write_file_atomically(junit_, eval::to_junit(model_, found.checks));
    common.outputs->commit();
    common.json ? print_as_json(evaluation, found) : print_as_text(evaluation, found);
    return std::ranges::all_of(found.checks, &std::string::empty, &eval::Check::failure) ? kSuccess : kFailed;
  }

 private:
  struct Comparison {
    std::vector<eval::Check> checks;
    std::vector<std::string> regressions;
    std::vector<eval::Worsened> worsened;  ///< Empty without a regression.
  };

  Comparison compare(const eval::Evaluation& evaluation, const eval::Baseline& baseline,
                     const eval::Tolerances& tolerances) const {
    if (const std::string reason = eval::other_clips(evaluation, baseline); !reason.empty())
      throw io::InputError(baseline_,
                           reason + "; score both voices on the same clips, or make the baseline again");
    if (baseline.clips.empty()) {
      io::log(
          "warning: {}: this baseline does not say which clips it was scored on, so they may be other clips "
          "({} then, {} now); make it again\n",
          baseline_, baseline.scores.clips, evaluation.scores.clips);
    }
    Comparison found{eval::compare(evaluation, baseline, tolerances)};
    for (const eval::Check& check : found.checks) {
      if (!check.failure.empty()) found.regressions.push_back(check.failure);
    }
    if (!found.regressions.empty()) found.worsened = eval::worsened(evaluation, baseline);
    return found;
  }

  void print_as_json(const eval::Evaluation& evaluation, const Comparison& found) const {
    Json json = eval::to_baseline_json(evaluation);
    if (!baseline_.empty()) {
      json["regressions"] = found.regressions;
      json["worsened"] = Json::array();
    }
    for (const eval::Worsened& reading : found.worsened) json["worsened"].push_back(reading.now->id);
    print_json(json);
  }

  static void print_as_text(const eval::Evaluation& evaluation, const Comparison& found) {
    io::print("{}", eval::describe(evaluation.scores));
    for (const auto& [name, scores] : evaluation.speakers) {
      io::print("speaker {}: {}; {} clips, MCD {:.2f} dB, {} skips, {} repeats\n", name,
                eval::aligned(scores) ? "aligned" : "not aligned", scores.clips, scores.mcd_dtw, scores.skips,
                scores.repeats);
    }
    for (const eval::ClipScore& sentence : evaluation.sentences) {
      if (sentence.faults() > 0)
        io::print("misread ({} skips, {} repeats{}): {}\n", sentence.skips, sentence.repeats,
                  sentence.stopped ? "" : ", no stop", sentence.id);
    }
    for (const std::string& regression : found.regressions) io::print("regression: {}\n", regression);
    for (const eval::Worsened& reading : found.worsened) io::print("  worse: {}\n", reading.now->id);
  }

  std::string fail_on_ = "any";
  std::vector<std::string> thresholds_;
  std::vector<std::string> tolerances_;
  std::string sentences_;
  std::string encoding_ = "auto";
  std::string junit_;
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
