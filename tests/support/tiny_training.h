#pragma once

#include "attention/metrics.h"
#include "tasks/acoustic_task.h"
#include "tests/support/tiny_voice.h"
#include "train/step.h"

namespace tacodca::testing {

/// A tiny voice in training, on examples that the test brings.
struct TinyTraining {
  explicit TinyTraining(const std::vector<std::string>& overrides = {}, at::Device device = at::kCPU)
      : voice(tiny_voice(overrides, device)), state(tasks::make_state(task, voice.recipe, device)) {}

  train::Batch batch(std::vector<data::Example> examples) const {
    for (data::Example& example : examples) {
      if (voice.recipe.train.attention_forcing == 0) break;
      example.spoken_tokens =
          attention::straight_line(static_cast<int>(example.tokens.size()), example.mel.frames);
      example.forces_attention = &example != examples.data();
    }
    return task.batch_of(std::move(examples), voice.step + 1);
  }
  train::StepReport step(std::vector<data::Example> examples) {
    return train::take_step(state, batch(std::move(examples)));
  }
  Tensor stored_values() const { return flattened(train::to_checkpoint(state).tensors); }

  model::Voice voice;
  data::Dataset no_corpus;
  tasks::AcousticTask task{voice, no_corpus};
  train::State state;
};

}  // namespace tacodca::testing
