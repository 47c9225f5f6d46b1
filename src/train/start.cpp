#include "train/start.h"

#include <fmt/format.h>

#include "config/schedule.h"
#include "config/stored.h"
#include "io/error.h"
#include "train/assessment.h"

#include "distributed/group.h"

namespace tacodca::train {
namespace {

bool shapes_the_model(const std::string& key) {
  if (key.starts_with("audio.trim") || key.starts_with("audio.loudness")) return false;
  // The voice holds the lexicon's entries, so the file may move.
  if (key == "text.lexicon") return false;
  return key.starts_with("model.") || key.starts_with("audio.") || key.starts_with("text.") ||
         key == "train.ddc_r";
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

void rehearse(const State& state, const data::Dataset& dataset, const io::RunLayout& run) {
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
  const at::Device device = state.voice.model.device();
  const bool emulated =
      device.is_cpu() && (precision == amp::Precision::kFp16 ||
                          (precision == amp::Precision::kBf16 && !kernels::has_bf16_instructions()));
  const bool fused = state.voice.path() == attention::Path::kFused;
  const char* gpu_kernels = fused && attention::uses_graphs() ? "CUDA graphs" : "no graphs";
  const char* link =
      device.is_cpu() || distributed::has_nccl() ? "" : " (without NCCL, so gradients pass through the host)";
  return fmt::format("{:.1f} M weights; device {}, {}{} threads; precision {}{}; {} kernels ({})\n",
                     static_cast<double>(weights) / 1e6, model::describe_device(device),
                     ranks > 1 ? fmt::format("{} ranks{} of ", ranks, link) : "", at::get_num_threads(),
                     amp::name_of(precision), emulated ? " (rounded to 16 bits, multiplied in FP32)" : "",
                     fused ? "fused" : "reference",
                     device.is_cpu() ? kernels::cpu_kernels().name : gpu_kernels);
}

}  // namespace tacodca::train
