#pragma once

#include <random>

#include "config/load.h"
#include "config/schedule.h"
#include "models/voice.h"

namespace tacodca::testing {

/// An untrained tiny voice for the symbols a to h. `overrides` are as for --set.
inline model::Voice tiny_voice(const std::vector<std::string>& overrides = {}, at::Device device = at::kCPU,
                               const std::vector<std::string>& symbols = {"a", "b", "c", "d", "e", "f", "g",
                                                                          "h"}) {
  const config::Recipe recipe = config::parse_recipe(
      "data.path = 'none'\nmodel.size = 'tiny'\n[train]\nprecision = 'fp32'\nsteps = 100\ngradual = [[0, 3, "
      "4]]",
      "tiny.toml", overrides);
  text::Frontend frontend;
  frontend.set_symbols(text::SymbolTable(symbols));
  model::Tacotron2 model({recipe.model, frontend.symbols().size(), recipe.audio.mel.bands,
                          config::max_r(recipe.train), recipe.train.ddc_r},
                         recipe.train.seed, device);
  return {recipe, frontend, std::move(model), recipe.train.gradual[0].r, 0, 4};
}

/// Random examples with the given numbers of (tokens, frames).
inline std::vector<data::Example> random_examples(const std::vector<std::pair<int, int>>& sizes) {
  std::mt19937 random(1);
  std::normal_distribution<float> normal;
  std::vector<data::Example> examples;
  for (const auto& [tokens, frames] : sizes) {
    data::Example example{
        "clip" + std::to_string(examples.size()), {}, audio::Spectrogram(frames, 80), random()};
    for (int token = 0; token < tokens; ++token) example.tokens.push_back(static_cast<int>(1 + random() % 8));
    for (float& value : example.mel.values) value = normal(random);
    examples.push_back(std::move(example));
  }
  return examples;
}

inline model::Prediction predict(const model::Voice& voice, data::Batch batch, int r, bool training,
                                 ops::Kernels path) {
  return voice.model.teacher_force(batch, r, voice.model.make_pass(batch, training, {.kernels = path}));
}

/// A copy of all the tensors' values, as one vector.
inline Tensor flattened(const std::vector<ops::NamedTensor>& tensors, bool gradients = false) {
  std::vector<Tensor> parts;
  parts.reserve(tensors.size());
  for (const auto& [name, tensor] : tensors)
    parts.push_back((gradients ? tensor.grad() : tensor).detach().flatten());
  return at::cat(parts);
}

inline Tensor tensor_named(const model::Voice& voice, const std::string& name) {
  const std::vector<ops::NamedTensor> all = voice.model.parameters().all();
  return all.at(std::ranges::find(all, name, &ops::NamedTensor::name) - all.begin()).tensor.detach();
}

}  // namespace tacodca::testing
