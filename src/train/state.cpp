#include "train/state.h"

#include <nlohmann/json.hpp>

#include "config/schedule.h"
#include "io/error.h"

namespace tacodca::train {
namespace {

constexpr const char* kProgressKey = "progress";

/// Calls visit(name, field) for every number that a checkpoint stores beside the voice.
template <class AnyState, class Visit>
void for_each_field(AnyState& state, const Visit& visit) {
  visit("updates", state.progress.updates);
  visit("rollbacks", state.progress.rollbacks);
  visit("has_aligned", state.progress.has_aligned);
  visit("best_cost", state.progress.best_cost);
  visit("loss_scale", state.supervisor.scaler.scale);
  visit("clean_steps", state.supervisor.scaler.clean_steps);
  visit("mean_loss", state.supervisor.guard.mean_loss);
  visit("best_mean_loss", state.supervisor.guard.best_mean_loss);
  visit("skips_in_a_row", state.supervisor.guard.skips_in_a_row);
  visit("typical_norms", state.supervisor.typical_norms);
}

amp::Precision precision_on(at::Device device, const config::Recipe& recipe) {
  const amp::Precision asked = amp::choose_precision(recipe.train.precision);
  if (device.is_cpu()) return asked;
  const kernels::Accelerator& gpu = attention::accelerator(device);
  if (recipe.train.precision == "auto") {
    if (gpu.has_bf16()) return amp::Precision::kBf16;
    return gpu.has_tensor_cores() ? amp::Precision::kFp16 : amp::Precision::kFp32;
  }
  if (asked != amp::Precision::kBf16 || gpu.has_bf16()) return asked;
  throw io::InputError(recipe.file, "train.precision: " + model::describe_device(device) +
                                        R"( has no bf16; choose "fp16" or "auto")");
}

void freeze_parts(const model::Voice& voice) {
  bool any_learns = false;
  for (const model::NamedTensor& weight : voice.model.parameters().weights()) {
    const bool learns = std::ranges::none_of(voice.recipe.train.freeze, [&](const std::string& part) {
      return part == model::module_of(weight.name) || "encoder." + part == weight.name;
    });
    weight.tensor.set_requires_grad(learns);
    any_learns |= learns;
  }
  if (!any_learns)
    throw io::InputError(voice.recipe.file, "train.freeze leaves nothing to train; take a part out of it");
}

}  // namespace

State::State(model::Voice initial) : voice(std::move(initial)), adam(voice.model.parameters().weights()) {
  follow(voice.recipe);
}

void State::follow(const config::Recipe& recipe) {
  voice.recipe = recipe;
  attention::use_graphs(recipe.train.cuda_graphs);
  freeze_parts(voice);
  supervisor.precision = precision_on(voice.model.device(), recipe);
  supervisor.clip_norm = recipe.train.clip_norm;
  supervisor.spike_limit = recipe.train.spike_limit;
}

model::Voice untrained_voice(const config::Recipe& recipe, const data::Dataset& dataset) {
  model::Tacotron2 model({recipe.model, dataset.frontend.symbols().size(), recipe.audio.mel.bands,
                          config::max_r(recipe.train), recipe.train.ddc_r},
                         recipe.train.seed);
  model.set_mel_statistics(dataset.mel_mean, dataset.mel_deviation);
  double frames = 0;
  double tokens = 0;
  for (const data::Utterance& utterance : dataset.train) {
    frames += utterance.frames;
    tokens += static_cast<double>(utterance.tokens.size());
  }
  return {recipe, dataset.frontend, std::move(model), config::stage_at(recipe.train, 0).r,
          0,      frames / tokens};
}

model::ModelFile to_checkpoint(const State& state) {
  model::ModelFile file = model::to_file(state.voice);
  for (model::NamedTensor& moment : state.adam.moments()) file.tensors.push_back(std::move(moment));
  for (model::NamedTensor& named : file.tensors)
    named.tensor = named.tensor.detach().to(at::kCPU, at::kFloat, /*non_blocking=*/false, /*copy=*/true);
  nlohmann::json progress;
  for_each_field(state, [&](const char* name, const auto& field) { progress[name] = field; });
  file.metadata[kProgressKey] = progress.dump();
  return file;
}

State load_checkpoint(const std::filesystem::path& path) {
  const io::SafetensorsFile file(path);
  State state(model::voice_from(file, path));
  if (!file.metadata().contains(kProgressKey)) {
    throw io::InputError(path, "this is a voice, not a checkpoint; start a new run from it with --from");
  }
  model::read_tensors(file, path, state.adam.moments());
  try {
    const nlohmann::json progress = nlohmann::json::parse(file.metadata().at(kProgressKey));
    for_each_field(state, [&](const char* name, auto& field) { progress.at(name).get_to(field); });
  } catch (const nlohmann::json::exception& error) {
    throw io::InputError(path, std::string("its record of progress is damaged: ") + error.what());
  }
  return state;
}

}  // namespace tacodca::train
