#include "tasks/resume.h"

#include <fmt/format.h>

#include "config/keys.h"
#include "config/schedule.h"
#include "config/stored.h"
#include "io/error.h"
#include "tasks/acoustic_task.h"

namespace tacodca::tasks {
namespace {

bool shapes_the_model(const std::string& key) {
  // The voice holds the lexicon's entries, so the file may move.
  if (config::describes_the_corpus(key) || key == "text.lexicon" || key == "model.default_speaker")
    return false;
  return key.starts_with("model.") || key.starts_with("audio.") || key.starts_with("text.") ||
         key == "train.ddc_r" || key == "train.optimizer";
}

}  // namespace

std::string check_recipe_change(const model::Voice& trained, const config::Recipe& recipe) {
  const auto refusal = [&](const std::string& what) {
    return io::InputError(recipe.file, what + "; change it back, or start a new run with --from");
  };
  std::string lines;
  for (const auto& [key, before, after] : config::differences(trained.recipe, recipe)) {
    const std::string change = fmt::format("{} changed from {} to {}", key, before, after);
    if (shapes_the_model(key)) throw refusal(change + ", which a run cannot follow");
    lines += change + "\n";
  }
  if (config::max_r(recipe.train) > trained.model.architecture().max_r) {
    throw refusal(fmt::format("train.gradual has r = {}, and the model was built for at most {}",
                              config::max_r(recipe.train), trained.model.architecture().max_r));
  }
  return lines;
}

std::string follow_corpus(model::Voice& voice, const ops::StateDict& checkpoint,
                          const data::Dataset& dataset) {
  const double pace = voice.frames_per_token;  // Nearly any change of clips or transcripts moves it.
  measure_pace(voice, dataset);
  const auto progress =
      nlohmann::json::parse(std::map(checkpoint.metadata)["progress"], nullptr, /*allow_exceptions=*/false);
  const std::size_t clips = dataset.train.size();
  const std::size_t before = progress.is_object() ? progress.value("train_clips", clips) : clips;
  if (before == clips && pace == voice.frames_per_token) return {};
  return fmt::format(
      "warning: the corpus has changed since step {}: it now has {} training clips{}. The data order and the "
      "held-out scores will not follow on from the earlier steps\n",
      voice.step, clips, before == clips ? "" : fmt::format(", and had {}", before));
}

}  // namespace tacodca::tasks
