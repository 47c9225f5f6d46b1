#include "config/inherit.h"

#include <algorithm>
#include <array>

#include "config/assemble.h"
#include "config/keys.h"
#include "config/stored.h"
#include "io/builtin.h"
#include "io/console.h"
#include "io/error.h"
#include "io/run_layout.h"
#include "text/language.h"

namespace tacodca::config {
namespace {

/// What a recipe with train.from also takes from the model.
constexpr std::array<std::string_view, 13> kFineTuningKeys{
    "audio.loudness_lufs",  "train.optimizer", "train.learning_rate",     "train.weight_decay",
    "train.gradual",        "train.freeze",    "train.freeze_batch_norm", "train.eval_every_steps",
    "vocoder.dim",          "vocoder.layers",  "vocoder.learning_rate",   "vocoder.postfilter",
    "train.cepstral_weight"};

/// The recipe of only some keys.
Recipe part_of(std::span<const Assignment> named, std::initializer_list<std::string_view> keys) {
  std::vector<Assignment> chosen;
  std::ranges::copy_if(named, std::back_inserter(chosen),
                       [&](const Assignment& given) { return std::ranges::count(keys, given.key) > 0; });
  return assemble(chosen);
}

/// Whether the recipe leaves the reading of text to the model.
bool inherits_text(const Recipe& trained, std::span<const Assignment> named) {
  const auto is_open = [&](std::string_view key) { return last_assignment(named, {key}) == nullptr; };
  return is_open("text.input") && (is_open("text.language") || trained.text.input != "flite" ||
                                   text::is_english(part_of(named, {"text.language"}).text.language));
}

/// docs/fine-tuning.md has the measurements.
void suit_the_base_voice(Recipe& recipe, std::span<const Assignment> named) {
  recipe.model.multi_speaker = false;
  recipe.model.default_speaker.clear();
  recipe.train.learning_rate = recipe.vocoder.learning_rate = 2e-3;
  recipe.vocoder.postfilter = 0.1;  // More is less like the speaker.
  if (inherits_text(recipe, named) || part_of(named, {"text.input"}).text.input == recipe.text.input) {
    recipe.train.freeze = {"encoder"};  // It has read many more words than the corpus has.
  } else {
    recipe.model.frame_dropout = 0.5;  // Or the decoder would lean on the last frame, and not learn to read.
  }
}

/// The model's own settings, with the schedule for fine-tuning it in place of the one that trained it.
Recipe recipe_to_fine_tune(const std::filesystem::path& model, std::span<const Assignment> named) {
  const std::filesystem::path file = io::model_file(model);
  std::optional<Recipe> recipe = recipe_in(file);
  if (!recipe)
    throw io::InputError(file, "train.from needs a voice, a checkpoint or a run folder, and this is none");
  recipe->train = {.gradual = {{0, recipe->train.gradual.back().r, 8}},
                   .learning_rate = 5e-4,
                   .weight_decay = 0,
                   .eval_every_steps = 200,
                   .from = model,
                   .optimizer = "soap",
                   .cepstral_weight = recipe->train.cepstral_weight};
  recipe->vocoder.learning_rate = 1e-3;
  if (io::is_builtin(model)) suit_the_base_voice(*recipe, named);
  return *recipe;
}

/// Another architecture, size or preset than the model's stands for all the keys that it sets, so then none
/// is inherited.
std::vector<Assignment> inherited(Recipe trained, std::span<const Assignment> named) {
  const Recipe own = part_of(named, {"model.architecture", "model.size", "audio.preset"});
  const auto is_open = [&](std::string_view key) { return last_assignment(named, {key}) == nullptr; };
  const bool same_size =
      (is_open("model.size") || own.model.size == trained.model.size) &&
      (is_open("model.architecture") || own.model.architecture == trained.model.architecture);
  const bool same_preset = is_open("audio.preset") || own.audio.preset == trained.audio.preset;
  const bool same_text = inherits_text(trained, named);
  const bool fine_tunes = !trained.train.from.empty();
  const auto is_inherited = [&](std::string_view key) {
    if (fine_tunes && std::ranges::count(kFineTuningKeys, key) > 0) return true;
    if (key == "text.input" || key == "text.language" || key == "text.phone_split")
      return fine_tunes && same_text;
    if (key.starts_with("model.")) return same_size;
    return key.starts_with("audio.") && same_preset && !describes_the_corpus(key);
  };
  std::vector<Assignment> assignments;
  for (const Key& key : keys_of(trained)) {
    if (is_inherited(key.name))
      assignments.push_back({std::string(key.name), key.get(), "the trained model"});
  }
  assignments.insert(assignments.end(), named.begin(), named.end());
  assignments.push_back({"train.from", {trained.train.from.string()}, "the trained model"});
  return assignments;
}

}  // namespace

std::optional<std::string> clash_with_base_voice(std::span<const Assignment> named) {
  const Recipe base = recipe_to_fine_tune(io::kBaseVoice, named);
  for (const auto& [key, before, after] : differences(base, assemble(inherited(base, named)))) {
    const bool shapes_weights = key.starts_with("model.") && key.find("dropout") == std::string::npos &&
                                !key.ends_with("_speaker") && !key.starts_with("model.prior_");
    if (shapes_weights || (key.starts_with("audio.") && !describes_the_corpus(key)))
      return fmt::format("{} = {}", key, after);
  }
  return std::nullopt;
}

std::vector<Assignment> with_inherited(std::vector<Assignment> named, std::optional<Recipe> trained) {
  if (trained) return inherited(*trained, named);
  const std::filesystem::path from = part_of(named, {"version", "train.from"}).train.from;
  if (from.empty()) return named;
  if (const auto clash = from == io::kBaseVoice ? clash_with_base_voice(named) : std::nullopt) {
    io::log(
        "notice: {} cannot have {}, so the voice is trained from scratch, which needs some thousands of "
        "train.steps\n",
        io::kBaseVoice, *clash);
    named.push_back({"train.from", {std::string()}, "the trained model"});
    return named;
  }
  return inherited(recipe_to_fine_tune(from, named), named);
}

}  // namespace tacodca::config
