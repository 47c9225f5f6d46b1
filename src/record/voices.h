#pragma once

#include <atomic>
#include <filesystem>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "record/folder.h"
#include "record/options.h"

namespace tacodca::record {

/// The fewest kept takes that a voice is made from.
inline constexpr std::size_t kMinTrainingTakes = 10;

struct Training {
  bool is_running = false;
  bool is_stopping = false;
  double share = 0;  ///< How much of the work is done, from 0 to 1.
  std::optional<double> seconds_left;
  std::string error;  ///< Why the last training gave no voice, unless it was stopped.
};

/// The voices in DIR/voices/1, 2 and so on. Each folder has the rows that its voice learns from, the recipe,
/// the run, the log and, once it is made, voice.safetensors. They come from `init`, `train` and `export`.
class Voices {
 public:
  /// Both must outlive this.
  Voices(const Folder& folder, const Options& options) : folder_(folder), options_(options) {}
  /// Training saves and stops first.
  ~Voices();
  Voices(const Voices&) = delete;
  Voices& operator=(const Voices&) = delete;

  struct Voice {
    int number;
    std::filesystem::path file;
    std::size_t takes;
  };
  /// Those that are made, the newest first.
  std::vector<Voice> finished() const;

  /// Whether start() would go on with a voice that was stopped, which it does if the kept takes are the same.
  bool can_resume() const;
  /// Returns at once, and does nothing while a training runs.
  void start();
  void stop() { stopping_ = true; }
  Training training() const;

 private:
  std::filesystem::path home_of(int number) const {
    return folder_.path() / "voices" / std::to_string(number);
  }
  /// In rising order.
  std::vector<int> numbers() const;
  /// Returns the error, if there is one.
  std::string make(const std::filesystem::path& home);

  const Folder& folder_;
  const Options& options_;
  std::atomic<bool> stopping_ = false;
  mutable std::mutex mutex_;  ///< Guards `training_`.
  Training training_;
  std::thread thread_;
};

}  // namespace tacodca::record
