#include "eval/verdict.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "config/schedule.h"

namespace tacodca::eval {
namespace {

/// The `small` model needs about this much of each to align on real speech.
constexpr std::int64_t kFewSteps = 1500;
constexpr double kLittleSpeechMinutes = 20;

const char* cause_in_the_clips(const Circumstances& run) {
  return run.cleanup.trim_to_words
             ? "some transcripts that do not match their clips (see `tacodca check --model`)"
             : "room tone and pauses that the transcripts do not mark (set audio.trim_to_words = true)";
}

}  // namespace

std::string likely_causes_of_misreading(const Circumstances& run) {
  const bool is_short = run.train.from.empty() && run.scores.step < kFewSteps;
  return (is_short ? fmt::format("too few steps ({}); ", run.scores.step) : "") + cause_in_the_clips(run);
}

std::string likely_causes(Verdict verdict, const Circumstances& run) {
  const config::TrainSettings& train = run.train;
  const Scores& scores = run.scores;
  std::vector<std::string> causes;
  if (verdict == Verdict::kLost) {
    const int stage = config::stage_index_at(train, scores.step - 1);
    if (stage > 0 && train.gradual[stage].r < train.gradual[stage - 1].r) {
      causes.push_back(fmt::format(
          "the fall of r from {} to {} at step {} came too early or was too large (train.gradual)",
          train.gradual[stage - 1].r, train.gradual[stage].r, train.gradual[stage].first_step));
    }
    causes.push_back(fmt::format("too high a train.learning_rate ({})", train.learning_rate));
  }
  if (verdict == Verdict::kNotAligning) {
    const bool ignores_text = !scores.depends_on_words();
    const bool from_scratch = train.from.empty();
    if (from_scratch && scores.step < kFewSteps)
      causes.push_back(fmt::format("too few steps ({})", scores.step));
    if (from_scratch && train.attention_forcing == 0 && train.gradual.front().r < 4)
      causes.push_back(
          fmt::format("a first r of {}, where 6 aligns sooner (train.gradual)", train.gradual.front().r));
    if (ignores_text)
      causes.emplace_back("transcripts that do not match their clips (listen to a few beside their text)");
    if (from_scratch && run.speech_minutes < kLittleSpeechMinutes) {
      causes.push_back(fmt::format("too little speech ({:.0f} minutes), for which --from builtin:en helps",
                                   run.speech_minutes));
    }
    if (!ignores_text && run.reads_letters)
      causes.emplace_back("letters that are not spoken, which phones avoid (text.input)");
    if (!ignores_text) causes.emplace_back(cause_in_the_clips(run));
    if (train.attention_forcing == 0 && train.rehearsal == 0)
      causes.emplace_back(
          "attention that has to find the speech unaided (try train.attention_forcing = 0.8)");
  }
  return fmt::format("{}", fmt::join(causes, "; "));
}

}  // namespace tacodca::eval
