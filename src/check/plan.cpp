#include "check/plan.h"

#include <fmt/format.h>

#include <algorithm>

#include "check/defaults.h"
#include "config/assemble.h"
#include "config/keys.h"
#include "config/load.h"
#include "corpus/string_tools.h"
#include "io/builtin.h"

namespace tacodca::corpus {
namespace {

/// Reads the corpus, keeping to its largest speaker unless the person chose.
Corpus read_one_speaker(Plan& plan) {
  constexpr std::size_t kSpeakersListed = 8;
  config::Recipe recipe = plan.draft();
  if (!recipe.data.speakers.empty() || recipe.model.multi_speaker) return read_corpus(recipe);
  recipe.data.speakers = {"*"};
  Corpus corpus = read_corpus(recipe);
  if (corpus.speakers.size() < 2) return corpus;
  const std::string listed = list_speakers(corpus.speakers, kSpeakersListed);
  if (corpus.speakers_are_guessed) {
    plan.notes += fmt::format("Merged as one speaker: {}.\n", listed);
    return corpus;
  }
  const std::string& largest = corpus.speakers[0].name;
  plan.notes += fmt::format(
      "{} speakers: {}\nChose the largest, {}. To change that, set data.speakers; [\"*\"] merges them.\n",
      corpus.speakers.size(), listed, excerpt(largest));
  plan.choose("data.speakers", {config::Value::List{{largest}}},
              fmt::format("the largest of {}; [\"*\"] merges them all", listed));
  return read_corpus(plan.draft());
}

}  // namespace

Plan::Plan(std::filesystem::path file, std::vector<config::Assignment> named)
    : file_(std::move(file)), named_(std::move(named)) {}

bool Plan::is_open(std::string_view key) const { return config::last_assignment(named_, {key}) == nullptr; }

void Plan::choose(std::string_view key, config::Value value, std::string reason) {
  if (!is_open(key)) return;
  std::erase_if(choices_, [&](const Choice& choice) { return choice.assignment.key == key; });
  choices_.push_back({{std::string(key), std::move(value), "the defaults"}, std::move(reason)});
}

void Plan::inherit(config::Recipe trained, const std::function<bool(std::string_view)>& wanted) {
  for (const config::Key& key : config::keys_of(trained)) {
    if (is_open(key.name) && wanted(key.name))
      choices_.push_back({{std::string(key.name), key.get(), "the trained model"}});
  }
}

void Plan::set(std::string_view key, config::Value value) {
  named_.push_back({std::string(key), std::move(value), "the defaults"});
}

std::vector<config::Assignment> Plan::assignments() const {
  std::vector<config::Assignment> all(choices_.size());
  std::ranges::transform(choices_, all.begin(), &Choice::assignment);
  all.insert(all.end(), named_.begin(), named_.end());
  return all;
}

config::Recipe Plan::draft() const {
  config::Recipe recipe = config::assemble_unchecked(assignments());
  recipe.file = file_;
  return recipe;
}

config::Recipe Plan::recipe() const {
  config::Recipe recipe = config::assemble(assignments());
  recipe.file = file_;
  return recipe;
}

std::optional<std::string> Plan::reason_for(std::string_view key) const {
  const auto found =
      std::ranges::find_if(choices_, [&](const Choice& each) { return each.assignment.key == key; });
  return found == choices_.end() ? std::nullopt : found->reason;
}

std::string Plan::describe() const {
  std::string lines;
  for (const auto& [assignment, reason] : choices_) {
    if (reason)
      lines += fmt::format("  {} = {}: {}\n", assignment.key, config::to_toml(assignment.value), *reason);
  }
  return notes + (lines.empty() ? "" : "Chosen for the keys that the recipe leaves out:\n" + lines);
}

Survey survey_corpus(Plan& plan, int threads) {
  Survey survey{read_one_speaker(plan)};
  survey.audio = probe_audio(survey.corpus.rows, threads);
  survey.noise = probe_noise(survey.corpus.rows, threads);
  return survey;
}

Plan plan_run(const std::filesystem::path& file, const std::vector<std::string>& overrides, int threads) {
  Plan plan(file, config::read_assignments(file, overrides));
  inherit_from_source(plan);
  choose_defaults(plan, survey_corpus(plan, threads));
  return plan;
}

Plan plan_resume(const std::filesystem::path& file, const std::vector<std::string>& overrides,
                 const config::Recipe& stored) {
  Plan plan(file, config::read_assignments(file, overrides, /*needs_lexicon=*/false));
  // The two keys that choose the held-out clips exclude each other.
  const bool keeps_held_out = plan.is_open("data.held_out") && plan.is_open("data.held_out_list");
  const auto is_there = [](const std::filesystem::path& path) {
    std::error_code ignored;
    return std::filesystem::exists(path, ignored);
  };
  plan.inherit(stored, [&](std::string_view key) {
    if (key == "data.reference_times") return is_there(stored.data.reference_times);
    if (key == "data.audio_dir") return is_there(stored.data.audio_dir);
    return keeps_held_out || !key.starts_with("data.held_out");
  });
  // A recipe's "flite" became "english" when the run began, in inherit_from_source(), and stays so.
  if (io::is_builtin(stored.train.from) && stored.text.input == "english" &&
      plan.draft().text.input == "flite")
    plan.set("text.input", {stored.text.input});
  // A run keeps all that it needs of its source, which may have moved.
  if (!stored.train.from.empty() || !plan.is_open("train.from"))
    plan.set("train.from", {stored.train.from.string()});
  return plan;
}

Plan plan_for_voice(const std::filesystem::path& file, const std::vector<std::string>& overrides,
                    const config::Recipe& voice, const text::Frontend& frontend) {
  Plan plan(file, config::read_assignments(file, overrides, /*needs_lexicon=*/false));
  plan.inherit(voice,
               [](std::string_view key) { return !key.starts_with("data.") && key != "text.lexicon"; });
  choose_reference_times(plan, read_one_speaker(plan).rows, frontend);
  return plan;
}

}  // namespace tacodca::corpus
