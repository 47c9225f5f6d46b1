#include "corpus/check/init.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "config/keys.h"
#include "config/load.h"
#include "corpus/check/check.h"
#include "corpus/check/probe.h"
#include "corpus/corpus.h"
#include "corpus/long_recordings.h"
#include "corpus/string_tools.h"
#include "io/builtin.h"
#include "io/error.h"
#include "text/language.h"
#include "text/resolve.h"

namespace tacodca::corpus {
namespace {

namespace fs = std::filesystem;

/// Below this, a full-size model has too little to learn from.
constexpr double kSmallCorpusSeconds = 2 * 3600;
constexpr std::int64_t kSmallCorpusSteps = 3000;
constexpr std::int64_t kEnglishSpellingSteps = 5000;
/// Fine-tuning's steps and learning rate grow with the root of the minutes of speech.
constexpr double kStepsForAMinute = 380;
constexpr double kRateForAMinute = 6e-4;
constexpr double kMinutesForTheFullRate = 9;
constexpr double kMostFineTuningSteps = 2500;
constexpr std::size_t kSpeakersInARecipe = 8;
constexpr std::size_t kCommentColumn = 26;

/// Relative to the recipe, so that the two can move together, unless they share no folder.
std::string path_from(const fs::path& recipe_folder, const fs::path& target) {
  // ".." leaves the real folder, not the link to it.
  const fs::path base = fs::weakly_canonical(recipe_folder);
  const fs::path real = fs::weakly_canonical(target);
  if (const fs::path direct = target.lexically_relative(recipe_folder); !direct.string().starts_with("..")) {
    return direct;
  }
  const bool share_a_folder =
      !base.has_relative_path() ||
      (real.has_relative_path() && *base.relative_path().begin() == *real.relative_path().begin());
  return share_a_folder ? real.lexically_relative(base) : real;
}

/// A recipe in the making: the person's overrides, and the choices that they left open.
class Draft {
 public:
  Draft(const fs::path& corpus, const fs::path& file, const std::vector<std::string>& overrides)
      : folder_(fs::absolute(file).lexically_normal().parent_path()) {
    const config::Value path{fs::absolute(corpus).lexically_normal().string()};
    recipe = config::parse_recipe("data.path = " + config::to_toml(path), file, overrides);
    for (const std::string& given : overrides) given_.insert(folded(trim(given.substr(0, given.find('=')))));
  }

  bool is_open(const std::string& key) const { return !given_.contains(key); }
  /// Has the key written out, with the value it has in `recipe`.
  void show(const std::string& key, std::string comment = "") { comments_[key] = std::move(comment); }
  /// Sets and shows the key, whose field of `recipe` this is, unless the person has set it.
  template <class Field>
  void choose(const std::string& key, Field& field, std::type_identity_t<Field> value,
              std::string comment = "") {
    if (!is_open(key)) return;
    field = std::move(value);
    show(key, std::move(comment));
  }

  std::string to_toml(const std::string& heading) {
    std::string text = heading;
    std::string_view section;
    for (const config::Key& key : config::keys_of(recipe)) {
      const std::string name(key.name);
      if (is_open(name) && !comments_.contains(name)) continue;
      const std::size_t dot = name.find('.');
      if (section != key.name.substr(0, dot))
        text += fmt::format("\n[{}]\n", section = key.name.substr(0, dot));
      const std::string line = fmt::format("{} = {}", name.substr(dot + 1), config::to_toml(value_of(key)));
      const std::string& comment = comments_[name];
      text += comment.empty() ? line + '\n' : fmt::format("{:<{}} # {}\n", line, kCommentColumn, comment);
    }
    return text;
  }

  config::Recipe recipe;

 private:
  config::Value value_of(const config::Key& key) const {
    const auto relative = [&](const fs::path& path) {
      return config::Value{path.empty() || io::is_builtin(path) ? path.string() : path_from(folder_, path)};
    };
    if (const auto* path = std::get_if<fs::path*>(&key.field)) return relative(**path);
    if (const auto* paths = std::get_if<std::vector<fs::path>*>(&key.field)) {
      config::Value::List list;
      for (const fs::path& path : **paths) list.push_back(relative(path));
      return list.size() == 1 ? list[0] : config::Value{list};
    }
    return key.get();
  }

  fs::path folder_;
  std::set<std::string> given_;
  std::map<std::string, std::string> comments_;
};

/// Reads the corpus, keeping to its largest speaker unless the person chose.
Corpus read_one_speaker(Draft& draft, std::string& account) {
  std::vector<std::string>& speakers = draft.recipe.data.speakers;
  if (!speakers.empty() || draft.recipe.model.multi_speaker) return read_corpus(draft.recipe);
  speakers = {"*"};
  Corpus corpus = read_corpus(draft.recipe);
  if (corpus.speakers.size() < 2) {
    speakers.clear();
    return corpus;
  }
  const std::string listed = list_speakers(corpus.speakers, kSpeakersInARecipe);
  if (corpus.speakers_are_guessed) {
    account += fmt::format(
        "Merged as one speaker: {}.\nIf they are different people, name one in data.speakers.\n", listed);
    speakers.clear();
    return corpus;
  }
  const std::string largest = corpus.speakers[0].name;
  account += fmt::format(
      "{} speakers: {}\nChose the largest, {}. To change that, edit data.speakers; [\"*\"] merges them.\n",
      corpus.speakers.size(), listed, excerpt(largest));
  draft.show("data.speakers", fmt::format("the largest of {}; [\"*\"] merges them all", listed));
  speakers = {largest};
  return read_corpus(draft.recipe);
}

void choose_text(Draft& draft, const std::vector<Row>& rows, std::string& account) {
  text::TextSettings& settings = draft.recipe.text;
  std::vector<std::string> transcripts(rows.size());
  std::ranges::transform(rows, transcripts.begin(), &Row::text);
  if (draft.is_open("text.input") && settings.lexicon.empty() && looks_like_phones(transcripts)) {
    settings.input = "phones";
    account += "The transcripts look like phones; if they are not, edit text.input.\n";
  }
  if (const std::string advice = advice_on_phones(settings, rows); !advice.empty())
    account += "warning: " + advice + '\n';
  text::ResolvedSettings resolved = text::resolve_settings(settings, transcripts);
  settings = std::move(resolved.settings);
  if (!resolved.announcement.empty()) account += resolved.announcement + '\n';
  if (draft.is_open("text.input") && settings.input != "phones") {
    resolved = text::choose_input(settings, transcripts);
    settings = std::move(resolved.settings);
    account += resolved.announcement + '\n';
  }
  draft.show("text.input",
             R"("flite" (English phones), "espeak", "characters", or "phones" in the transcripts)");
  if (settings.input == "phones") {
    draft.show("text.phone_split", R"("spaces" for R EH1 D, "characters" for IPA)");
  } else {
    draft.show("text.language", R"(for numbers, letter case and sentence ends; "und" is none in particular)");
  }

  if (!draft.is_open("data.reference_times")) return;
  draft.recipe.data.reference_times = find_reference_times(rows, text::Frontend(settings));
  if (!draft.recipe.data.reference_times.empty()) {
    draft.show("data.reference_times", "when each token is spoken, to score the alignment");
  }
}

/// Whether the run starts from a trained voice. Says why, or why not.
bool choose_source(Draft& draft, const std::vector<std::string>& overrides, const AudioProbe& audio,
                   std::string& account) {
  std::filesystem::path& from = draft.recipe.train.from;
  if (!draft.is_open("train.from") || audio.seconds >= kSmallCorpusSeconds) return !from.empty();
  if (const auto clash = config::clash_with_base_voice(overrides)) {
    account += fmt::format("The voice is trained from scratch, because {} cannot have {}.\n", io::kBaseVoice,
                           *clash);
    return false;
  }
  from = io::kBaseVoice;
  account += fmt::format(
      "The voice starts from {}, because under two hours of speech teach too little by themselves; "
      "--from-scratch does without it.\n",
      io::kBaseVoice);
  return true;
}

void choose_fine_tuning(Draft& draft, const AudioProbe& audio) {
  config::Recipe& recipe = draft.recipe;
  draft.show("train.from", "its mel and model settings apply, and a schedule for fine-tuning");
  if (io::is_builtin(recipe.train.from)) {
    recipe.model.size = "small";
    draft.show("model.size", "another size, or another audio.preset, is trained from scratch");
    if (const double minutes = std::max(1.0, audio.seconds / 60);
        minutes < kMinutesForTheFullRate && draft.is_open("train.learning_rate")) {
      recipe.train.learning_rate = std::round(1e4 * kRateForAMinute * std::sqrt(minutes)) / 1e4;
      draft.show("train.learning_rate", "lower than usual, or so little speech would make it forget");
    }
  }
  const double steps = std::min(kMostFineTuningSteps, kStepsForAMinute * std::sqrt(audio.seconds / 60));
  if (draft.is_open("train.steps")) recipe.train.steps = 100 * std::max(2L, std::lround(steps / 100));
  draft.show("train.steps", "many more would learn the clips by heart");
  draft.show("train.precision", R"(or "fp32", "bf16", "fp16")");
}

/// What docs/quality.md has measured for the `small` Tacotron2.
void choose_small_schedule(Draft& draft) {
  config::ModelSettings& model = draft.recipe.model;
  config::TrainSettings& train = draft.recipe.train;
  draft.choose("model.postnet_dim", model.postnet_dim, 64);
  draft.choose("train.cepstral_weight", train.cepstral_weight, 1.5, "weighs the formants over the harmonics");
  draft.choose("train.phone_loss", train.phone_loss, 0.015, "sharpens the sounds at the end");
  draft.choose("model.prenet_dropout_in_synthesis", model.prenet_dropout_in_synthesis, false);
  draft.choose("train.eval_every_steps", train.eval_every_steps, 500);
  draft.choose("train.optimizer", train.optimizer, "soap", R"(learns in fewer steps than "adam")");
  if (train.optimizer == "soap") {
    draft.choose("train.learning_rate", train.learning_rate, 3e-3);
    draft.choose("train.weight_decay", train.weight_decay, 0.03);
  }
  if (train.attention_forcing > 0)  // Which needs no large r to find the speech.
    draft.choose("train.gradual", train.gradual, {{0, 3, 16}}, "steps done, r, batch size");
}

void choose_audio_and_model(Draft& draft, const AudioProbe& audio) {
  config::Recipe& recipe = draft.recipe;
  const bool mel_is_open = draft.is_open("audio.preset") && recipe.audio.mel == audio::MelSettings();
  if (mel_is_open && audio.sample_rate <= 16000) recipe.audio.preset = "speecht5";
  draft.show("audio.preset", R"(match your vocoder: "tacotron2", "hifigan" (22 kHz), "speecht5" (16 kHz))");

  const bool is_small = audio.seconds < kSmallCorpusSeconds;
  if (is_small && draft.is_open("model.size")) recipe.model.size = "small";
  const bool spells_english = recipe.text.input == "characters" && text::is_english(recipe.text.language);
  if (is_small && draft.is_open("train.steps"))
    recipe.train.steps = spells_english ? kEnglishSpellingSteps : kSmallCorpusSteps;
  draft.show("model.size", R"("small" suits a laptop and under two hours of speech; "full" is the paper's)");
  draft.show("train.steps", "the schedules follow this number");
  draft.show("train.precision", R"(or "fp32", "bf16", "fp16")");
  draft.choose("train.attention_forcing", recipe.train.attention_forcing, 0.8,
               "a forced alignment shows attention the way");
  draft.choose("model.frame_dropout", recipe.model.frame_dropout, 0.2,
               "so that the decoder has to read the text");
  if (recipe.model.size == "small" && recipe.model.architecture == "tacotron2") choose_small_schedule(draft);
}

}  // namespace

std::string initial_recipe(const fs::path& corpus_path, const fs::path& recipe_file,
                           const std::vector<std::string>& overrides, int threads, std::string* account,
                           bool from_scratch) {
  if (std::error_code ignored; !fs::exists(corpus_path, ignored)) {
    throw io::InputError(corpus_path, "no such folder or file");
  }
  Draft draft(corpus_path, recipe_file, overrides);
  if (from_scratch && !draft.recipe.train.from.empty())
    throw io::InputError("--from-scratch and train.from contradict each other; keep one");
  draft.show("data.path");
  std::string choices;
  const Corpus corpus = read_one_speaker(draft, choices);
  const auto advice = [&] { return advice_on_long_recordings(corpus_path, draft.recipe.data.max_seconds); };
  if (corpus.rows.empty()) {
    const Problem& first = corpus.problems.at(0);
    // A chapter's text is past the limit on a transcript.
    if (first.file.extension() == ".txt" && first.line == 1 && !advice().empty())
      throw io::InputError(corpus_path, advice());
    throw io::InputError(first.file, first.line, first.message + "; no other row is usable either");
  }
  const AudioProbe audio = probe_audio(corpus.rows, threads);
  if (audio.sample_rate == 0) {
    throw io::InputError(corpus.rows[0].audio,
                         "cannot be decoded, nor can the other clips tried; convert them to WAV or FLAC");
  }
  if (const Row& first = corpus.rows[0];
      first.end_seconds == 0 &&
      audio.seconds > 2 * draft.recipe.data.max_seconds * static_cast<double>(corpus.rows.size())) {
    if (!advice().empty()) throw io::InputError(corpus_path, advice());
    throw io::InputError(
        corpus_path,
        fmt::format("the recordings are too long to train on; cut each into sentences first, as in "
                    "`tacodca segment {} {} -o clips`, and then run init on that folder",
                    excerpt(first.audio.string(), 400), excerpt(first.file.string(), 400)));
  }
  choose_text(draft, corpus.rows, choices);
  if (!from_scratch && choose_source(draft, overrides, audio, choices)) {
    choose_fine_tuning(draft, audio);
  } else {
    choose_audio_and_model(draft, audio);
  }

  const std::string found =
      fmt::format("{}, {}{} at {} Hz", counted(corpus.rows.size(), corpus.rows[0].cue ? "cue" : "clip"),
                  audio.exact ? "" : "about ", spoken_duration(audio.seconds), audio.sample_rate);
  std::string recipe = draft.to_toml(
      fmt::format("# {} layout: {}.\n# Paths are relative to this file. docs/recipe.md lists every key.\n",
                  corpus.parts[0].layout, found));
  if (account != nullptr) {
    const auto unusable = std::ranges::count(corpus.problems, Severity::kUnusable, &Problem::severity);
    *account = describe_corpora(corpus.parts) + choices + found + ".\n";
    if (unusable > 0)
      *account +=
          fmt::format("{} cannot be used; `tacodca check` says why.\n", counted(unusable, "more row"));
    if (draft.recipe.train.from.empty())
      *account += fmt::format("Preset {}, size {}, ", draft.recipe.audio.preset, draft.recipe.model.size);
    *account += fmt::format("{} steps.\n", draft.recipe.train.steps);
  }
  return recipe;
}

}  // namespace tacodca::corpus
