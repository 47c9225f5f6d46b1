#include "eval/check_recipe.h"

#include "check/plan.h"
#include "eval/evaluator.h"
#include "eval/transcript_scorer.h"
#include "io/console.h"

namespace tacodca::eval {
namespace {

Findings findings_of(const corpus::CheckResult& result, const config::Recipe& recipe) {
  return {corpus::describe(result, recipe), nlohmann::ordered_json::parse(corpus::to_json(result, recipe)),
          result.unusable_rows == 0 && result.utterances() > 0};
}

/// Phones alone would not tell a reader what was meant.
std::string transcript_of(const data::Utterance& clip) {
  return clip.written.empty() || clip.written == clip.text ? clip.text : clip.written + " | " + clip.text;
}

std::string describe_worst(std::span<const Suspect> suspects) {
  if (suspects.empty()) return {};
  const double median = suspects[suspects.size() / 2].suspicion;
  std::string text = fmt::format(
      "\nThe tenth of the clips whose transcripts fit worst (median suspicion {:.2f}):\n", median);
  for (const auto& [clip, suspicion] : suspects.first((suspects.size() + 9) / 10)) {
    text += fmt::format("{}:{}: {:+.2f} {}: {}\n", clip->source_file.string(), clip->source_line, suspicion,
                        clip->id, transcript_of(*clip));
  }
  const auto wrong =
      std::ranges::count_if(suspects, [](const Suspect& each) { return each.suspicion > kWrongTranscript; });
  text += fmt::format("{} of {} clips are over {}, where a transcript is likely to be wrong.\n", wrong,
                      suspects.size(), kWrongTranscript);
  if (median > kWrongTranscript)
    text +=
        "That is most of them: either the transcripts are out of step with the clips, or this voice cannot "
        "speak their language.\n";
  return text;
}

}  // namespace

Findings check_recipe(const std::filesystem::path& recipe, const std::filesystem::path& model,
                      const std::vector<std::string>& overrides, int threads, const std::string& device) {
  if (model.empty()) {
    const corpus::Plan plan = corpus::plan_run(recipe, overrides, threads);
    const config::Recipe whole = plan.recipe();
    io::log("{}", plan.describe());
    return findings_of(corpus::check_corpus(whole, {.threads = threads, .features = false}), whole);
  }
  const Evaluator evaluator(model, recipe, overrides, threads, device);
  const std::vector<Suspect> suspects = evaluator.rank_transcripts();
  Findings findings = findings_of(evaluator.corpus(), evaluator.recipe());
  findings.text += describe_worst(suspects);
  nlohmann::ordered_json& ranked = findings.json["suspects"] = nlohmann::ordered_json::array();
  for (const auto& [clip, suspicion] : suspects) {
    ranked.push_back({{"id", clip->id},
                      {"file", clip->source_file.string()},
                      {"line", clip->source_line},
                      {"text", clip->text},
                      {"written", clip->written},
                      {"suspicion", suspicion},
                      {"likely_wrong", suspicion > kWrongTranscript}});
  }
  return findings;
}

}  // namespace tacodca::eval
