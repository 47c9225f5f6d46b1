#include "tasks/resume.h"

#include <fmt/format.h>

#include "config/keys.h"
#include "config/schedule.h"
#include "config/stored.h"
#include "io/error.h"
#include "io/hash.h"
#include "tasks/acoustic_task.h"

namespace tacodca::tasks {
namespace {

bool shapes_the_model(const std::string& key) {
  // The voice holds the lexicon's entries, so the file may move.
  if (config::describes_the_corpus(key) || key.starts_with("text.lexicon") ||
      key == "model.default_speaker" || key == "model.offered_speakers" || key == "model.int8_decoder")
    return false;
  return key.starts_with("model.") || key.starts_with("audio.") || key.starts_with("text.") ||
         key == "train.ddc_r" || key == "train.optimizer";
}

/// Empty if the recipe's lexicon has the entries that the voice holds.
std::string describe_lexicon_change(const text::Frontend& trained, const text::TextSettings& now) {
  constexpr const char* kOutcome = "the run goes on with the lexicon that it began with";
  const auto entries_of = [](const text::Frontend& frontend) {
    return nlohmann::json::parse(frontend.to_json()).at("lexicon");
  };
  text::TextSettings settings = trained.settings();
  settings.lexicon = now.lexicon;
  settings.lexicon_encoding = now.lexicon_encoding;
  try {
    if (entries_of(text::Frontend(settings)) == entries_of(trained)) return {};
  } catch (const io::InputError& error) {
    return fmt::format("warning: {}; {}\n", error.what(), kOutcome);
  }
  return fmt::format("warning: text.lexicon has changed, but {}; a new run with --from takes the new one\n",
                     kOutcome);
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
  return lines + describe_lexicon_change(trained.frontend, recipe.text);
}

std::string corpus_checksum(const data::Dataset& dataset) {
  io::Hasher hasher;
  for (const auto* clips : {&dataset.train, &dataset.held_out}) {
    for (const data::Utterance& clip : *clips) {
      for (const std::string& field : {clip.id, clip.speaker, clip.text, clip.feature_key})
        hasher.update_field(field);
    }
  }
  return io::to_hex(hasher.digest());
}

std::string follow_corpus(model::Voice& voice, const ops::StateDict& checkpoint,
                          const data::Dataset& dataset) {
  const double pace = voice.frames_per_token;  // It shows most changes to a run that stored no checksum.
  measure_pace(voice, dataset);
  const auto progress =
      nlohmann::json::parse(std::map(checkpoint.metadata)["progress"], nullptr, /*allow_exceptions=*/false);
  const std::size_t clips = dataset.train.size();
  const std::size_t before = progress.is_object() ? progress.value("train_clips", clips) : clips;
  const std::string checksum = corpus_checksum(dataset);
  const bool has_same_checksum = !progress.is_object() || progress.value("corpus", checksum) == checksum;
  if (before == clips && pace == voice.frames_per_token && has_same_checksum) return {};
  return fmt::format(
      "warning: the corpus has changed since step {}: it now has {} training clips{}. The data order and the "
      "held-out scores will not follow on from the earlier steps\n",
      voice.step, clips, before == clips ? "" : fmt::format(", and had {}", before));
}

}  // namespace tacodca::tasks
