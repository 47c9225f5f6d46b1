#include "train/start.h"

#include <fmt/format.h>

#include "config/schedule.h"
#include "config/stored.h"
#include "data/loader.h"

#include "io/error.h"
#include "train/assessment.h"
#include "train/step.h"

namespace tacodca::train {
namespace {

bool shapes_the_model(const std::string& key) {
  if (key.starts_with("audio.trim") || key.starts_with("audio.loudness")) return false;
  // The voice holds the lexicon's entries, so the file may move.
  if (key == "text.lexicon") return false;
  return key.starts_with("model.") || key.starts_with("audio.") || key.starts_with("text.") ||
         key == "train.ddc_r";
}

std::vector<data::Example> longest_batch(const data::Dataset& dataset, const config::TrainSettings& train,
                                         const config::Stage& stage) {
  std::vector<const data::Utterance*> clips;
  clips.reserve(dataset.train.size());
  for (const data::Utterance& clip : dataset.train) clips.push_back(&clip);
  std::ranges::stable_sort(clips, std::greater{}, &data::Utterance::frames);
  std::vector<data::Example> batch;
  for (const data::Utterance* clip : clips) {
    const bool over_cap =
        train.max_batch_frames > 0 && data::frame_count(batch) + clip->frames > train.max_batch_frames;
    if (std::ssize(batch) == stage.batch_size || (over_cap && !batch.empty())) break;
    batch.push_back(data::load_example(dataset, *clip, 0));
  }
  return batch;
}

/// A stage with no larger a batch and no smaller an r than another needs no more memory.
std::vector<config::Stage> heaviest_stages(const config::TrainSettings& train, std::int64_t steps_done) {
  std::vector<config::Stage> stages(
      train.gradual.begin() + config::stage_index_at(train, steps_done),
      train.gradual.begin() + config::stage_index_at(train, train.steps - 1) + 1);
  std::ranges::sort(stages, {},
                    [](const config::Stage& stage) { return std::pair(stage.r, -stage.batch_size); });
  std::vector<config::Stage> heaviest;
  for (const config::Stage& stage : stages) {
    if (heaviest.empty() || stage.batch_size > heaviest.back().batch_size) heaviest.push_back(stage);
  }
  return heaviest;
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

void rehearse(const State& state, const data::Dataset& dataset, const io::RunLayout& run, int ranks) {
  const config::Recipe& recipe = state.voice.recipe;
  for (const config::Stage& stage : heaviest_stages(recipe.train, state.voice.step)) {
    try {
      const std::vector<data::Example> batch = longest_batch(dataset, recipe.train, stage);
      try_batch(state, data::Batch(batch).first((batch.size() + ranks - 1) / ranks), stage.r);
    } catch (const std::exception& error) {
      if (std::string_view(error.what()).find("alloc") == std::string_view::npos) throw;
      throw io::InputError(recipe.file,
                           fmt::format("the {} longest clips at r = {} do not fit in memory; raise "
                                       "train.accumulate, or set train.max_batch_frames",
                                       stage.batch_size, stage.r));
    }
  }

  const Assessment assessment = assess(state, dataset, eval::evaluation_clips(dataset).first(1));
  io::encode_heatmaps_png(assessment.evaluation.pictures);
  for (const Sample& sample : assessment.samples) {
    if (sample.dropped.empty()) continue;
    fmt::print(stderr,
               "warning: train.test_sentences: \"{}\" is spoken without symbols that the corpus lacks:\n{}\n",
               sample.text, text::unknown_symbol_table(sample.dropped));
  }
  const std::filesystem::path trial = run.checkpoint_folder() / ".trial.partial";

  to_checkpoint(state).write(trial);
  std::filesystem::remove(trial);
}

std::string describe_setup(const State& state, int ranks) {
  std::int64_t weights = 0;
  for (const model::NamedTensor& weight : state.voice.model.parameters().weights())
    weights += weight.tensor.numel();
  const amp::Precision precision = state.supervisor.precision;
  const bool emulated = precision == amp::Precision::kFp16 ||
                        (precision == amp::Precision::kBf16 && !kernels::has_bf16_instructions());
  return fmt::format("{:.1f} M weights; device cpu, {}{} threads; precision {}{}; {} kernels ({})\n",
                     static_cast<double>(weights) / 1e6, ranks > 1 ? fmt::format("{} ranks of ", ranks) : "",
                     at::get_num_threads(), amp::name_of(precision),
                     emulated ? " (rounded to 16 bits, multiplied in FP32)" : "",
                     state.voice.recipe.train.kernels, kernels::cpu_kernels().name);
}

}  // namespace tacodca::train
