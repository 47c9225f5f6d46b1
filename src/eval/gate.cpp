#include "eval/gate.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "eval/evaluator.h"
#include "eval/regressions.h"
#include "io/console.h"
#include "io/error.h"
#include "io/file.h"
#include "io/text_file.h"

namespace tacodca::eval {
namespace {

struct Comparison {
  std::vector<Check> checks;
  std::vector<std::string> regressions;
  std::vector<Worsened> worsened;  ///< Empty without a regression.
};

Comparison compare_on_same_clips(const Evaluation& evaluation, const Baseline& baseline,
                                 const std::string& baseline_file, const Tolerances& tolerances) {
  if (const std::string reason = other_clips(evaluation, baseline); !reason.empty())
    throw io::InputError(baseline_file,
                         reason + "; score both voices on the same clips, or make the baseline again");
  if (baseline.clips.empty()) {
    io::log(
        "warning: {}: this baseline does not say which clips it was scored on, so they may be other clips "
        "({} then, {} now); make it again\n",
        baseline_file, baseline.scores.clips, evaluation.scores.clips);
  }
  Comparison found{compare(evaluation, baseline, tolerances)};
  for (const Check& check : found.checks) {
    if (!check.failure.empty()) found.regressions.push_back(check.failure);
  }
  if (!found.regressions.empty()) found.worsened = worsened(evaluation, baseline);
  return found;
}

std::string describe_gate(const Evaluation& evaluation, const Comparison& found) {
  std::string text = describe(evaluation.scores);
  for (const LongTextScores& test : evaluation.long_texts) text += describe(test);
  for (const auto& [name, scores] : evaluation.speakers) {
    text += fmt::format("speaker {}: {}; {} clips, MCD {:.2f} dB, {} skips, {} repeats\n", name,
                        aligned(scores) ? "aligned" : "not aligned", scores.clips, scores.mcd_dtw,
                        scores.skips, scores.repeats);
  }
  for (const ClipScore& sentence : evaluation.sentences) {
    if (sentence.faults() > 0)
      text += fmt::format("misread ({} skips, {} repeats{}): {}\n", sentence.skips, sentence.repeats,
                          sentence.stopped ? "" : ", no stop", sentence.id);
  }
  for (const Check& check : found.checks) {
    if (!check.skipped.empty()) text += fmt::format("skipped {}: {}\n", check.name, check.skipped);
  }
  for (const std::string& regression : found.regressions) text += fmt::format("regression: {}\n", regression);
  for (const Worsened& reading : found.worsened) text += fmt::format("  worse: {}\n", reading.now->id);
  return text;
}

}  // namespace

void GateOptions::declare(io::Outputs& files) const {
  for (const std::string& input : {model, recipe, baseline, sentences}) files.reads(input);
  files.writes(plot, ".png");
  files.writes(junit, ".xml .txt");
}

Findings run_gate(const GateOptions& options, int threads, const std::string& device) {
  Thresholds thresholds;
  Tolerances tolerances;
  for (const std::string& written : options.thresholds) set_limit(thresholds, written);
  for (const std::string& written : options.tolerances) set_limit(tolerances, written);
  if (options.long_text != 0 && options.long_text != 10 && options.long_text != kLongestTextClips)
    throw io::InputError("--long-text must be 0, 10 or 100");
  if (options.baseline.empty() && options.fail_on == "regression")
    throw io::InputError("--fail-on regression needs a --baseline");
  if (options.baseline.empty() && !options.tolerances.empty())
    throw io::InputError("--tolerance needs a --baseline");
  const std::optional<Baseline> baseline =
      options.baseline.empty() ? std::nullopt : std::optional(read_baseline(options.baseline));
  const std::string sentences =
      options.sentences.empty() ? "" : io::read_text_file(options.sentences, options.encoding, "--encoding");

  const Evaluator evaluator(options.model, options.recipe, options.overrides, threads, device);
  evaluator.warn_of_unusable_rows();
  if (evaluator.corpus().dataset.held_out.empty())
    io::log("warning: no clip is held out, so these scores are of training clips\n");
  Evaluation evaluation =
      evaluator.evaluate_held_out({.weights = options.weights}, sentences, options.long_text);
  evaluation.scores.thresholds = thresholds;
  for (auto& [name, scores] : evaluation.speakers) scores.thresholds = thresholds;

  Comparison found =
      baseline ? compare_on_same_clips(evaluation, *baseline, options.baseline, tolerances) : Comparison();
  if (!found.regressions.empty()) {
    auto panels = before_and_after(evaluation, found.checks, found.worsened, baseline->scores.r,
                                   evaluator.recipe().audio.mel.frames_per_second());
    if (!panels.empty()) evaluation.pictures = std::move(panels);
  }
  if (options.fail_on == "any")
    found.checks.push_back(
        {"aligned", fmt::format("{}", fmt::join(reasons_not_aligned(evaluation.scores), "; "))});
  if (!options.plot.empty()) plot::write_heatmaps_png(options.plot, evaluation.pictures);
  if (!options.junit.empty()) io::write_file_atomically(options.junit, to_junit(options.model, found.checks));

  Findings findings{describe_gate(evaluation, found), to_baseline_json(evaluation),
                    std::ranges::all_of(found.checks, &std::string::empty, &Check::failure)};
  if (!baseline) return findings;
  findings.json["regressions"] = found.regressions;
  findings.json["skipped"] = nlohmann::ordered_json::object();
  for (const Check& check : found.checks) {
    if (!check.skipped.empty()) findings.json["skipped"][check.name] = check.skipped;
  }
  findings.json["worsened"] = nlohmann::ordered_json::array();
  for (const Worsened& reading : found.worsened) findings.json["worsened"].push_back(reading.now->id);
  return findings;
}

}  // namespace tacodca::eval
