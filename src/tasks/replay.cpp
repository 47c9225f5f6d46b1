#include "tasks/replay.h"

#include "tasks/acoustic_task.h"
#include "tasks/saved_batch.h"
#include "train/step.h"

namespace tacodca::tasks {

train::StepReport replay_failure(const std::filesystem::path& path, const ReplayOptions& options) {
  const ops::StateDict file = ops::StateDict::read(path);
  const at::Device device = ops::open_device(options.device);
  model::Voice voice = model::voice_from(file, device);
  if (!options.precision.empty()) voice.recipe.train.precision = options.precision;
  if (!options.kernels.empty()) voice.recipe.train.kernels = options.kernels;
  const data::Dataset no_corpus;
  AcousticTask task(voice, no_corpus, {.speakers = file.find(kRehearsedSpeakers)});
  train::State state = make_state(task, voice.recipe, device);
  train::restore(state, file);
  return train::take_step(state, task.batch_of(read_examples(file), voice.step + 1));
}

}  // namespace tacodca::tasks
