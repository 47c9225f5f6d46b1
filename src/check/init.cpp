#include "check/init.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "check/check.h"
#include "check/defaults.h"
#include "config/load.h"
#include "config/write.h"
#include "corpus/long_recordings.h"
#include "corpus/string_tools.h"
#include "io/builtin.h"
#include "io/error.h"

namespace tacodca::corpus {
namespace {

namespace fs = std::filesystem;

void refuse_unless_trainable(const fs::path& corpus_path, const Survey& survey, double max_seconds) {
  const Corpus& corpus = survey.corpus;
  const auto advice = [&] { return advice_on_long_recordings(corpus_path, max_seconds); };
  if (corpus.rows.empty()) {
    const Problem& first = corpus.problems.at(0);
    // A chapter's text is past the limit on a transcript.
    if (first.file.extension() == ".txt" && first.line == 1 && !advice().empty())
      throw io::InputError(corpus_path, advice());
    throw io::InputError(first.file, first.line, first.message + "; no other row is usable either");
  }
  const Row& first = corpus.rows[0];
  if (survey.audio.sample_rate == 0)
    throw io::InputError(first.audio,
                         "cannot be decoded, nor can the other clips tried; convert them to WAV or FLAC");
  if (first.end_seconds > 0 ||
      survey.audio.seconds <= 2 * max_seconds * static_cast<double>(corpus.rows.size()))
    return;
  if (!advice().empty()) throw io::InputError(corpus_path, advice());
  throw io::InputError(
      corpus_path,
      fmt::format("the recordings are too long to train on; cut each into sentences first, as in "
                  "`tacodca segment {} {} -o clips`, and then run init on that folder",
                  excerpt(first.audio.string(), 400), excerpt(first.file.string(), 400)));
}

/// Has a small corpus start from the base voice, and says why, or why not.
void choose_source(Plan& plan, double seconds) {
  if (!plan.is_open("train.from") || seconds >= kSmallCorpusSeconds) return;
  if (const auto clash = clash_with_base_voice(plan)) {
    plan.notes += fmt::format("The voice is trained from scratch, because {} cannot have {}.\n",
                              io::kBaseVoice, *clash);
    return;
  }
  plan.choose("train.from", {std::string(io::kBaseVoice)},
              "its mel and model settings apply, and a schedule for fine-tuning");
  plan.notes += fmt::format(
      "The voice starts from {}, because under two hours of speech teach too little by themselves; "
      "--from-scratch does without it.\n",
      io::kBaseVoice);
  inherit_from_source(plan);
}

/// The schedule for fine-tuning is not written down, so that it goes if train.from does.
std::optional<std::string> comment_in_recipe(const Plan& plan, const config::Recipe& recipe,
                                             std::string_view key) {
  constexpr std::array<std::string_view, 4> kShownWhenFineTuning{"train.from", "train.steps", "audio.denoise",
                                                                 "audio.high_pass_hz"};
  if (!plan.is_open(key)) return "";
  if (key == "train.precision") return R"(or "fp32", "bf16", "fp16")";
  if (key == "model.size" && io::is_builtin(recipe.train.from))
    return "another size, or another audio.preset, is trained from scratch";
  const bool is_shown = recipe.train.from.empty() || key.starts_with("data.") || key.starts_with("text.") ||
                        std::ranges::count(kShownWhenFineTuning, key) > 0;
  return is_shown ? plan.reason_for(key) : std::nullopt;
}

}  // namespace

std::string initial_recipe(const fs::path& corpus_path, const fs::path& recipe_file,
                           const std::vector<std::string>& overrides, int threads, std::string* account,
                           bool from_scratch) {
  if (std::error_code ignored; !fs::exists(corpus_path, ignored)) {
    throw io::InputError(corpus_path, "no such folder or file");
  }
  const config::Value path{fs::absolute(corpus_path).lexically_normal().string()};
  Plan plan(recipe_file,
            config::parse_assignments("data.path = " + config::to_toml(path), recipe_file, overrides));
  if (from_scratch && !plan.draft().train.from.empty())
    throw io::InputError("--from-scratch and train.from contradict each other; keep one");
  inherit_from_source(plan);
  const Survey survey = survey_corpus(plan, threads);
  const auto& [corpus, audio, noise] = survey;
  refuse_unless_trainable(corpus_path, survey, plan.draft().data.max_seconds);
  // Folders that sound like several people are refused now, since `check` and `train` would refuse them.
  if (corpus.speakers.size() > 1) read_corpus(plan.draft(), /*compares_speakers=*/true);
  if (!from_scratch) choose_source(plan, audio.seconds);
  choose_defaults(plan, survey);
  const config::Recipe recipe = plan.recipe();

  const std::string found =
      fmt::format("{}, {}{} at {} Hz", counted(corpus.rows.size(), corpus.rows[0].cue ? "cue" : "clip"),
                  audio.exact ? "" : "about ", spoken_duration(audio.seconds), audio.sample_rate);
  if (account != nullptr) {
    *account = describe_corpora(corpus.parts) + plan.notes + found + ".\n";
    if (const std::string advice = advice_on_phones(recipe.text, corpus.rows); !advice.empty())
      *account += "warning: " + advice + '\n';
    if (const auto unusable = std::ranges::count(corpus.problems, Severity::kUnusable, &Problem::severity))
      *account +=
          fmt::format("{} cannot be used; `tacodca check` says why.\n", counted(unusable, "more row"));
    if (recipe.train.from.empty())
      *account += fmt::format("Preset {}, size {}, ", recipe.audio.preset, recipe.model.size);
    *account += fmt::format("{} steps.\n", recipe.train.steps);
  }
  return fmt::format("# {} layout: {}.\n# Paths are relative to this file. docs/recipe.md lists every key.\n",
                     corpus.parts[0].layout, found) +
         config::recipe_text(recipe, fs::absolute(recipe_file).lexically_normal().parent_path(),
                             [&](std::string_view key) { return comment_in_recipe(plan, recipe, key); });
}

}  // namespace tacodca::corpus
