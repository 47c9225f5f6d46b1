#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace tacodca::io {

struct CheckpointFile {
  std::int64_t step;
  std::filesystem::path path;
};

/// Where things are in a run folder.
struct RunLayout {
  std::filesystem::path folder;

  std::filesystem::path metrics() const { return folder / "metrics.jsonl"; }
  std::filesystem::path evaluations() const { return folder / "evaluations.jsonl"; }
  std::filesystem::path rollbacks() const { return folder / "rollbacks.jsonl"; }
  std::filesystem::path status() const { return folder / "run.json"; }
  std::filesystem::path recipe() const { return folder / "recipe.toml"; }
  std::filesystem::path report() const { return folder / "report.html"; }
  std::filesystem::path tensorboard() const { return folder / "tensorboard"; }
  std::filesystem::path best_voice() const { return folder / "best.safetensors"; }
  /// The vocoder's stage is a run of its own, inside this one.
  RunLayout vocoder() const { return {folder / "vocoder"}; }
  /// A copy of the vocoder of the voice that the run started from.
  std::filesystem::path source_vocoder() const { return vocoder().folder / "source.safetensors"; }
  std::filesystem::path checkpoint_folder() const { return folder / "checkpoints"; }
  std::filesystem::path checkpoint(std::int64_t step) const;
  std::filesystem::path alignment_picture(std::int64_t step) const;
  std::filesystem::path sample(std::int64_t step, int number) const;
  std::filesystem::path worst_clip(std::int64_t step, int number) const;
  std::filesystem::path recording(const std::string& id) const {
    return folder / "recordings" / (id + ".wav");
  }
  std::filesystem::path failure(std::int64_t step) const;

  bool holds_a_run() const;
  /// Removes the half-written files that a killed trainer leaves. Only the holder of the run's lock may call
  /// it.
  void remove_leftovers() const;

  /// The run's checkpoints, oldest first.
  std::vector<CheckpointFile> checkpoints() const;
};

/// Whether a path without links is one of the files or folders that a run keeps, or will. Its report, which
/// can be made again, is not.
bool belongs_to_a_run(const std::filesystem::path& path);

/// The run that a MODEL argument belongs to, as its folder, best voice or checkpoint. Links are followed.
std::optional<RunLayout> run_of(const std::filesystem::path& model);

/// What a MODEL argument means: a file, a builtin voice, or a run folder's best voice or else its newest
/// checkpoint.
std::filesystem::path model_file(const std::filesystem::path& model);

}  // namespace tacodca::io
