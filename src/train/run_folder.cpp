#include "train/run_folder.h"

#include "io/console.h"
#include "io/file.h"
#include "train/state.h"
#include "train/step_log.h"

namespace tacodca::train {
namespace {

constexpr int kStatusVersion = 1;

void write_status(const io::RunLayout& run, bool has_checkpoint) {
  io::write_file_atomically(
      run.status(),
      nlohmann::ordered_json{{"version", kStatusVersion}, {"has_checkpoint", has_checkpoint}}.dump() + '\n');
}

bool has_had_a_checkpoint(const io::RunLayout& run, std::int64_t first_checkpoint_step) {
  if (std::filesystem::exists(run.status())) {
    const auto status =
        nlohmann::json::parse(io::read_file_start(run.status(), 4096), nullptr, /*allow_exceptions=*/false);
    if (status.contains("has_checkpoint")) return status["has_checkpoint"] != false;
  }
  // The dry run makes the folder before the first step.
  return !std::filesystem::exists(run.checkpoint_folder()) ||
         last_logged_step(run.metrics()) >= first_checkpoint_step;
}

/// A new run must not write over what someone keeps under the same names, such as a corpus in `recordings`.
void require_room(const io::RunLayout& run) {
  for (const std::filesystem::path& own :
       {run.recording("any").parent_path(), run.report(), run.evaluations(), run.rollbacks()}) {
    if (std::error_code absent;
        !std::filesystem::exists(own, absent) || std::filesystem::is_empty(own, absent))
      continue;
    throw io::InputError(own, "a run would write its own files here; choose another --out");
  }
}

void prune(const io::RunLayout& run, int keep, const std::function<int(std::int64_t)>& stage_at) {
  const std::vector<io::CheckpointFile> files = run.checkpoints();
  const auto stage = [&](std::int64_t index) {
    return stage_at(std::max<std::int64_t>(files[index].step, 1));
  };
  for (std::int64_t index = 0; index + keep < std::ssize(files); ++index) {
    if (stage(index) == stage(index + 1)) std::filesystem::remove(files[index].path);
  }
}

}  // namespace

void RunFolder::claim(bool resume, std::int64_t first_checkpoint_step) {
  if (!layout_.holds_a_run() && !std::filesystem::exists(layout_.status())) require_room(layout_);
  lock_.emplace(layout_.folder);
  if (!resume && layout_.holds_a_run()) {
    throw io::InputError(layout_.folder, "this folder holds a run; add --resume, or choose another --out");
  }
  const bool has_checkpoint = !layout_.checkpoints().empty();
  if (!has_checkpoint && layout_.holds_a_run()) {
    if (has_had_a_checkpoint(layout_, first_checkpoint_step)) {
      throw io::InputError(layout_.folder,
                           fmt::format("this run's checkpoints are gone, so it cannot be resumed; restore "
                                       "one, or start from its best voice with --from {} and another --out",
                                       layout_.best_voice().string()));
    }
    io::log("this run ended before its first checkpoint, so it starts again{}\n",
            std::filesystem::exists(layout_.best_voice()) ? "; its best voice stays until a better one comes"
                                                          : "");
  }
  layout_.remove_leftovers();
  write_status(layout_, has_checkpoint);
}

void RunFolder::save(ops::StateDict checkpoint, int keep, std::function<int(std::int64_t)> stage_at) {
  wait();
  saving_ = std::async(std::launch::async, [run = layout_, file = std::move(checkpoint), keep,
                                            stage_at = std::move(stage_at)]() mutable {
    const bool is_first = run.checkpoints().empty();
    const std::filesystem::path path = run.checkpoint(step_of(file));
    std::exchange(file, {}).write(path);
    if (is_first) write_status(run, /*has_checkpoint=*/true);
    prune(run, keep, stage_at);
  });
}

void RunFolder::wait() {
  if (saving_.valid()) saving_.get();
}

void RunFolder::check() {
  if (saving_.valid() && saving_.wait_for(std::chrono::seconds(0)) == std::future_status::ready) wait();
}

std::optional<ops::StateDict> RunFolder::newest_checkpoint() {
  wait();
  const std::vector<io::CheckpointFile> files = layout_.checkpoints();
  for (std::size_t count = files.size(); count > 0; --count) {
    try {
      ops::StateDict checkpoint = ops::StateDict::read(files[count - 1].path);
      checkpoint.require_finite();
      for (const io::CheckpointFile& damaged : std::span(files).subspan(count))
        std::filesystem::rename(damaged.path, damaged.path.string() + ".damaged");
      return checkpoint;
    } catch (const io::InputError& error) {
      io::log("warning: {}\n", error.what());
    }
  }
  if (files.empty()) return std::nullopt;
  throw io::InputError(layout_.checkpoint_folder(),
                       "every checkpoint is damaged; restore one, or start in a new folder");
}

}  // namespace tacodca::train
