#include "models/shared_voice.h"

#include "config/runs.h"
#include "config/stored.h"
#include "data/speaker_names.h"
#include "io/builtin.h"
#include "io/run_layout.h"
#include "models/voice.h"

namespace tacodca::model {

ops::StateDict to_shared_file(const Voice& voice) {
  config::Recipe recipe = voice.recipe;
  recipe.data = {};
  if (!io::is_builtin(recipe.train.from)) recipe.train.from.clear();
  recipe.text.lexicon.clear();  // The voice holds its entries.
  const std::vector<std::string> names = voice.speaker_names();
  std::vector<Speaker> speakers = voice.speakers;
  for (Speaker& speaker : speakers) speaker.name = data::shorten_speaker(speaker.name, names);
  if (const std::optional<int> index = data::find_speaker(recipe.model.default_speaker, names))
    recipe.model.default_speaker = speakers[*index].name;
  for (std::string& name : recipe.model.offered_speakers) name = data::shorten_speaker(name, names);
  ops::StateDict file = to_file(voice);
  file.metadata["recipe"] = config::to_json(recipe);
  store_speakers(speakers, file);
  return file;
}

std::optional<config::Recipe> recipe_of(const std::filesystem::path& model) {
  const std::filesystem::path file = io::model_file(model);
  std::optional<config::Recipe> recipe = config::recipe_in(file);
  const std::optional<io::RunLayout> run = io::run_of(file);
  if (std::error_code absent; !recipe || !recipe->data.paths.empty() || !run ||
                              !std::filesystem::equivalent(file, run->best_voice(), absent))
    return recipe;
  if (const std::optional<config::Recipe> whole = config::recipe_of_run(*run)) {
    recipe->data = whole->data;
    recipe->train.from = whole->train.from;
    recipe->text.lexicon = whole->text.lexicon;
    recipe->model.default_speaker = whole->model.default_speaker;
  }
  return recipe;
}

}  // namespace tacodca::model
