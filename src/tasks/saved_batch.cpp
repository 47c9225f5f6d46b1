#include "tasks/saved_batch.h"

#include <nlohmann/json.hpp>

#include "io/error.h"

namespace tacodca::tasks {
namespace {

constexpr const char* kBatchKey = "batch";
constexpr const char* kClassifier = "batch.classifier";

std::string mel_name(std::size_t index) { return "batch.mel" + std::to_string(index); }
std::string pitch_name(std::size_t index) { return "batch.pitch" + std::to_string(index); }

}  // namespace

void write_examples(data::Batch batch, ops::StateDict& file) {
  nlohmann::json rows;
  for (const data::Example& example : batch) {
    file.tensors.push_back(
        {mel_name(rows.size()), at::tensor(example.mel.values).view({example.mel.frames, -1})});
    std::vector<float> pitch;
    for (const auto& [hz, voicing] : example.mel.pitch) pitch.insert(pitch.end(), {hz, voicing});
    if (!pitch.empty()) file.tensors.push_back({pitch_name(rows.size()), at::tensor(pitch).view({-1, 2})});
    rows.push_back({{"id", example.id},
                    {"tokens", example.tokens},
                    {"noise_key", example.dropout_seed},
                    {"speaker", example.conditioning.speaker},
                    {"narrowness", example.conditioning.recording.narrowness},
                    {"noise", example.conditioning.recording.noise},
                    {"spoken_tokens", example.spoken_tokens},
                    {"forces_attention", example.forces_attention},
                    {"phone_states", example.phone_states}});
  }
  if (batch.front().classifier) file.tensors.push_back({kClassifier, at::tensor(*batch.front().classifier)});
  file.metadata[kBatchKey] = rows.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::vector<data::Example> read_examples(const ops::StateDict& file) {
  std::vector<data::Example> batch;
  try {
    for (const nlohmann::json& row : nlohmann::json::parse(file.metadata.at(kBatchKey))) {
      const Tensor stored = file.find(mel_name(batch.size()));
      audio::Spectrogram mel(static_cast<int>(stored.size(0)), static_cast<int>(stored.size(1)));
      std::copy_n(stored.const_data_ptr<float>(), mel.values.size(), mel.values.begin());
      if (const Tensor pitch = file.find(pitch_name(batch.size())); pitch.defined()) {
        const auto values = pitch.view({mel.frames, 2}).contiguous();
        for (const float* pair = values.const_data_ptr<float>(); std::ssize(mel.pitch) < mel.frames;
             pair += 2)
          mel.pitch.push_back({pair[0], pair[1]});
      }
      batch.push_back({row.at("id"),
                       row.at("tokens"),
                       std::move(mel),
                       row.at("noise_key"),
                       {row.value("speaker", 0), {row.value("narrowness", 0.0F), row.value("noise", 0.0F)}},
                       row.value("spoken_tokens", std::vector<std::int32_t>()),
                       row.value("forces_attention", false),
                       row.value("phone_states", std::vector<std::int32_t>())});
      if (batch.back().phone_states.empty()) continue;
      const Tensor weights = file.find(kClassifier);
      batch.back().classifier = std::make_shared<const std::vector<float>>(
          weights.const_data_ptr<float>(), weights.const_data_ptr<float>() + weights.numel());
    }
  } catch (const std::exception&) {
    batch.clear();
  }
  if (batch.empty())
    throw io::InputError(file.source, "no batch is saved here; give a file from a run's failures/ folder");
  return batch;
}

}  // namespace tacodca::tasks
