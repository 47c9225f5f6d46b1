#include "io/run_layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "io/builtin.h"
#include "io/error.h"

namespace tacodca::io {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kPrefix = "step-";

std::string step_name(std::int64_t step, std::string_view extension) {
  return fmt::format("{}{:09}{}", kPrefix, step, extension);
}

bool has_been_trained_in(const RunLayout& run) {
  std::error_code absent;
  return std::ranges::any_of(std::array{run.status(), run.metrics(), run.vocoder().status(),
                                        run.vocoder().best_voice(), run.source_vocoder()},
                             [&](const fs::path& file) { return fs::exists(file, absent); }) ||
         !run.checkpoints().empty();
}

bool has_place_in(const RunLayout& run, const fs::path& path) {
  for (const fs::path& own :
       {run.metrics(), run.evaluations(), run.rollbacks(), run.status(), run.recipe(), run.best_voice(),
        run.source_vocoder(), run.vocoder().folder, run.vocoder().best_voice(), run.folder / ".lock"}) {
    if (path == own) return true;
  }
  for (const fs::path& folder : {run.tensorboard(), run.recording("any").parent_path()}) {
    if (path == folder || path.parent_path() == folder) return true;
  }
  for (const fs::path& file :
       {run.checkpoint(0), run.alignment_picture(0), run.sample(0, 0), run.failure(0)}) {
    const fs::path folder = file.parent_path();
    if (path == folder || (path.parent_path() == folder && path.filename().native().starts_with(kPrefix)))
      return true;
  }
  return false;
}

}  // namespace

fs::path RunLayout::checkpoint(std::int64_t step) const {
  return checkpoint_folder() / step_name(step, ".safetensors");
}

fs::path RunLayout::alignment_picture(std::int64_t step) const {
  return folder / "alignments" / step_name(step, ".png");
}

fs::path RunLayout::sample(std::int64_t step, int number) const {
  return folder / "samples" / step_name(step, fmt::format("-{}.wav", number));
}

fs::path RunLayout::worst_clip(std::int64_t step, int number) const {
  return folder / "samples" / step_name(step, fmt::format("-worst-{}.wav", number));
}

bool RunLayout::holds_a_run() const {
  return fs::exists(metrics()) || fs::exists(best_voice()) || !checkpoints().empty();
}

void RunLayout::remove_leftovers() const {
  for (const fs::path& place : {folder, checkpoint_folder()}) {
    std::error_code absent;
    for (const fs::path& file : fs::directory_iterator(place, absent)) {
      if (file.filename().string().starts_with('.') && file.extension() == ".partial") fs::remove(file);
    }
  }
}

fs::path RunLayout::failure(std::int64_t step) const {
  return folder / "failures" / step_name(step, ".safetensors");
}

std::vector<CheckpointFile> RunLayout::checkpoints() const {
  std::vector<CheckpointFile> files;
  std::error_code no_folder;
  for (const fs::directory_entry& entry : fs::directory_iterator(checkpoint_folder(), no_folder)) {
    const std::string name = entry.path().filename().string();
    if (!name.starts_with(kPrefix)) continue;
    std::int64_t step = -1;
    std::from_chars(name.data() + kPrefix.size(), name.data() + name.size(), step);
    if (step >= 0 && name == checkpoint(step).filename()) files.push_back({step, entry.path()});
  }
  std::ranges::sort(files, {}, &CheckpointFile::step);
  return files;
}

bool belongs_to_a_run(const fs::path& path) {
  const RunLayout nearest{path.parent_path()};
  // A folder with nothing but a best voice can still be named as a run.
  if (path == nearest.best_voice() && fs::exists(path)) return true;
  return std::ranges::any_of(
      std::array{nearest, RunLayout{nearest.folder.parent_path()}},
      [&](const RunLayout& run) { return has_place_in(run, path) && has_been_trained_in(run); });
}

std::optional<RunLayout> run_of(const fs::path& model) {
  std::error_code absent;
  if (fs::is_directory(model, absent)) return RunLayout{model};
  const fs::path folder = fs::canonical(model, absent).parent_path();
  if (absent) return std::nullopt;
  const RunLayout above{folder.parent_path()};
  const RunLayout run = folder == above.checkpoint_folder() ? above : RunLayout{folder};
  return has_been_trained_in(run) ? std::optional(run) : std::nullopt;
}

fs::path model_file(const fs::path& model) {
  if (is_builtin(model)) return builtin_file(model);
  if (!fs::is_directory(model)) return model;
  const RunLayout run{model};
  if (fs::exists(run.best_voice())) return run.best_voice();
  const std::vector<CheckpointFile> checkpoints = run.checkpoints();
  if (checkpoints.empty()) {
    throw InputError(model,
                     "no voice or checkpoint in this folder; give a run folder or a .safetensors file");
  }
  return checkpoints.back().path;
}

}  // namespace tacodca::io
