#include "train/failure.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "io/error.h"
#include "train/step.h"

namespace tacodca::train {
namespace {

constexpr const char* kBatchKey = "batch";

std::string mel_name(std::size_t index) { return "batch.mel" + std::to_string(index); }

Tensor view_of(audio::Spectrogram& mel) { return at::from_blob(mel.values.data(), {mel.frames, mel.bands}); }

std::vector<data::Example> read_batch(const std::filesystem::path& path,
                                      const model::Architecture& architecture) {
  const io::SafetensorsFile file(path);
  std::vector<data::Example> batch;
  try {
    for (const nlohmann::json& row : nlohmann::json::parse(file.metadata().at(kBatchKey))) {
      const io::StoredTensor* mel = file.find(mel_name(batch.size()));
      if (mel == nullptr) break;
      data::Example example{row.at("id"), row.at("tokens"),
                            audio::Spectrogram(static_cast<int>(mel->shape.at(0)), architecture.bands),
                            row.at("noise_key")};
      model::read_tensors(file, path, {{mel->name, view_of(example.mel)}});
      batch.push_back(std::move(example));
    }
  } catch (const std::exception&) {
    batch.clear();
  }
  if (batch.empty())
    throw io::InputError(path, "no batch is saved here; give a file from a run's failures/ folder");
  return batch;
}

}  // namespace

std::string save_failure(const std::filesystem::path& path, const State& state, data::Batch batch,
                         const StepReport& report) {
  model::ModelFile file = to_checkpoint(state);
  file.metadata["step"] = std::to_string(state.voice.step - 1);
  nlohmann::json rows;
  std::string ids;
  for (const data::Example& example : batch) {
    file.tensors.push_back(
        {mel_name(rows.size()), at::tensor(example.mel.values).view({example.mel.frames, -1})});
    rows.push_back({{"id", example.id}, {"tokens", example.tokens}, {"noise_key", example.noise_key}});
    ids += " " + example.id;
  }
  file.metadata[kBatchKey] = rows.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  file.write(path);
  return fmt::format(
      "warning: step {} was skipped: a value that is not finite arose in {}\n  clips:{}\n"
      "  run the step again with: tacodca replay {}",
      report.step, report.non_finite, ids, path.string());
}

StepReport replay_failure(const std::filesystem::path& path, const ReplayOptions& options) {
  State state = load_checkpoint(path);
  config::Recipe recipe = state.voice.recipe;
  if (!options.precision.empty()) recipe.train.precision = options.precision;
  if (!options.kernels.empty()) recipe.train.kernels = options.kernels;
  state.follow(recipe);
  return take_step(state, read_batch(path, state.voice.model.architecture()));
}

}  // namespace tacodca::train
