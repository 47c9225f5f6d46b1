#include "train/checkpoints.h"

#include <iostream>
#include <ranges>

#include "config/schedule.h"
#include "io/error.h"

namespace tacodca::train {
namespace {

void prune(const io::RunLayout& run, const config::TrainSettings& train) {
  const std::vector<io::CheckpointFile> files = run.checkpoints();
  const auto stage = [&](std::int64_t index) {
    return config::stage_index_at(train, std::max<std::int64_t>(files[index].step - 1, 0));
  };
  for (std::int64_t index = 0; index + train.keep_checkpoints < std::ssize(files); ++index) {
    if (stage(index) == stage(index + 1)) std::filesystem::remove(files[index].path);
  }
}

}  // namespace

void Checkpoints::save(const State& state) {
  wait();
  saving_ = std::async(std::launch::async, [run = run_, file = to_checkpoint(state), step = state.voice.step,
                                            train = state.voice.recipe.train]() mutable {
    std::exchange(file, {}).write(run.checkpoint(step));
    prune(run, train);
  });
}

void Checkpoints::wait() {
  if (saving_.valid()) saving_.get();
}

std::optional<State> Checkpoints::load_newest() {
  wait();
  const std::vector<io::CheckpointFile> files = run_.checkpoints();
  for (std::size_t count = files.size(); count > 0; --count) {
    try {
      const io::SafetensorsFile intact(files[count - 1].path);
    } catch (const io::InputError& error) {
      std::cerr << "warning: " << error.what() << '\n';
      continue;
    }
    // An intact file that still cannot be loaded, such as a newer version's, is not passed over.
    State state = load_checkpoint(files[count - 1].path);
    for (const io::CheckpointFile& damaged : std::span(files).subspan(count)) {
      std::filesystem::rename(damaged.path, damaged.path.string() + ".damaged");
    }
    return state;
  }
  if (files.empty()) return std::nullopt;
  throw io::InputError(run_.checkpoint_folder(),
                       "every checkpoint is damaged; restore one, or start in a new folder");
}

}  // namespace tacodca::train
